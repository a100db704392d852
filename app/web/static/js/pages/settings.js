import { asUpload, campaign, campaignPath, get, send } from "../api.js";
import { $, put, setText } from "../dom.js";
import { act, fill, onFiles, onPress, onSubmit, say, toNumber, values } from "../forms.js";
import { watchJobs } from "../jobs.js";
import { counted } from "../words.js";

const path = `/admin${campaignPath}`;
const form = $("#settings");
let saved = null;

function addStandard(name = "", grade = "") {
  const row = $("#standard").content.firstElementChild.cloneNode(true);
  [$("[data-name]", row).value, $("[data-grade]", row).value] = [name, grade];
  $("button", row).addEventListener("click", () => {
    row.remove();
    say($(".outcome", form), "");
  });
  $("#standards").append(row);
  return row;
}

function standards() {
  const pairs = [...$("#standards").children].map((row) => {
    const name = $("[data-name]", row).value.trim();
    return [name, toNumber($("[data-grade]", row).value, `The grade of ${name}`)];
  });
  if (new Map(pairs).size < pairs.length) throw new Error("Two standards have the same name.");
  return Object.fromEntries(pairs);
}

function pair(first, second, what) {
  if ((first === null) !== (second === null)) throw new Error(`Give both ${what}, or neither.`);
  return first === null ? null : [first, second];
}

function settings() {
  const { cut_a, cut_b, match_a, match_b, ...plain } = values(form);
  const [cuts_nm, match_nm] = [pair(cut_a, cut_b, "cuts"), pair(match_a, match_b, "ends of the matching range")];
  return { ...plain, cuts_nm, match_nm, standards: standards() };
}

// With what this page saw, so that an old tab undoes nothing.
onSubmit(form, async () => {
  const now = settings();
  if (JSON.stringify(now) === JSON.stringify(saved)) return "Nothing was changed.";
  await show(await send("PATCH", path, { ...now, seen: saved }));
  return "Settings saved.";
});
form.addEventListener("input", () => say($(".outcome", form), ""));
$("#add-standard").addEventListener("click", () => $("input", addStandard()).focus());

async function show({ settings: stored }) {
  const [[cut_a, cut_b], [match_a, match_b]] = [stored.cuts_nm ?? [], stored.match_nm ?? []];
  fill(form, { ...stored, cut_a, cut_b, match_a, match_b });
  showStandards(stored.standards);
  await showPanel({ settings: stored });
}

function showStandards(given) {
  put($("#standards"));
  for (const [name, grade] of Object.entries(given)) addStandard(name, grade);
  saved = settings();
}

async function showPanel({ settings: { panel } }) {
  $("#remove-panel").hidden = !panel;
  setText(
    $("#certificate"),
    panel
      ? `In use: ${panel.length} points from ${panel[0][0]} to ${panel.at(-1)[0]} nm.`
      : "None: reflectance is relative to the panel. Upload a table of wavelength and reflectance to make it absolute.",
  );
  const others = (await get(`${campaignPath}/recipes`)).filter((use) => !use.present);
  const count = others.reduce((sum, use) => sum + use.measurements, 0);
  $("#outdated").hidden = !count;
  setText($("#outdated-count"), counted(count, "stored measurement"));
}

showStandards(JSON.parse($("#standards").dataset.standards));
onFiles($("#panel-file"), ([file]) => act($("#panel"), async () => showPanel(await send("PUT", `${path}/panel`, asUpload(file)))));
onPress($("#remove-panel"), async () => showPanel(await send("PATCH", path, { panel: null })));
onSubmit($("#scale"), async (fields) => `They now count as ${(await send("PUT", `${path}/scale`, fields)).scale}.`);
onPress($("#reprocess"), async () => {
  const { id } = await send("POST", "/admin/reprocess", { campaign });
  await watchJobs((job) => job.id === id);
  await showPanel(await get(campaignPath));
});
act($("#panel"), async () => showPanel(await get(campaignPath)));
