// On a measurement's page: its minerals, its scalars, and the likest library spectra.
import { get, send } from "./api.js";
import { $, el, facts, put } from "./dom.js";
import { attempt, onSubmit } from "./forms.js";
import { percent } from "./minerals.js";
import { COLOURS, plotIn } from "./plot.js";
import { sentence } from "./words.js";

const card = $("#minerals");
const { measurement, groups } = card.dataset;
const groupWords = JSON.parse(groups);
const box = $(".plot", card);
const draw = plotIn(box);
let asked = 0;

function details(found) {
  const mineral = (n) => found[`mineral_${n}`] && `${sentence(found[`mineral_${n}`])} (${groupWords[found[`group_${n}`]]}), ${percent(found[`share_${n}`])} of the signal`;
  const band = (nm) => found[`d${nm}`] !== null && (found[`w${nm}_nm`] ? `${found[`w${nm}_nm`].toFixed(1)} nm, depth ${found[`d${nm}`].toFixed(3)}` : "No clear dip");
  return facts([
    ["First mineral", mineral(1) || sentence(found.status)],
    ["Second mineral", mineral(2)],
    ["Fit", found.fit?.toFixed(2)],
    ["Iron oxide", found.iron_oxide && sentence(found.iron_oxide)],
    ["Al-OH, near 2200 nm", band(2200)],
    ["Fe-OH, near 2250 nm", band(2250)],
    ["Mg-OH or carbonate, near 2330 nm", band(2330)],
    ["Iron oxide index", found.iron_oxide_index?.toFixed(3)],
    ["Water index", found.water_index?.toFixed(3)],
    ["Note", found.note],
  ]);
}

async function plot() {
  const [view, mine] = [$("[name=view]:checked", card).value, ++asked];
  const { sample, matches } = await get(`/measurements/${measurement}/minerals`, { view });
  if (mine !== asked) return;
  $("#likest").hidden = !matches.length;
  if (!matches.length) return;
  const library = matches.map((match, index) => ({ ...match, colour: COLOURS[index + 1], width: 1.3, label: `${sentence(match.name)}, fit ${match.fit.toFixed(2)}` }));
  const curves = [...library, { ...sample, width: 2.5, label: "This sample" }];
  const deepest = Math.min(...curves.flatMap((curve) => curve.values).filter((value) => value !== null));
  draw(curves, view === "reflectance" ? {} : { quantity: "Share of the continuum", range: [deepest - 0.02, 1.02] });
  put($("#sources"), matches.map((match) => el("li", `${sentence(match.name)}: ${match.source === "site" ? "this site’s reference" : match.source}`)));
}

$("#likest").addEventListener("change", () => attempt($(".outcome", card), plot));
onSubmit($("#as-reference"), async (fields) => {
  const [added] = await send("POST", "/admin/mineral-references/from-measurement", { ...fields, measurement });
  await plot();
  return `${added.name} is in the library. To apply it to stored scans, go to the Minerals page.`;
});
attempt($(".outcome", card), async () => {
  put($(".facts", card), details((await get(`/measurements/${measurement}`)).minerals));
  await plot();
});
