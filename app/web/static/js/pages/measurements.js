import { address, campaign, get, request } from "../api.js";
import { GRADE, LAB, PLACE, RESULT, STORED, sampleCell } from "../columns.js";
import { $, el, put, setText, table } from "../dom.js";
import { attempt, debounced, fill, values } from "../forms.js";
import { MINERALS } from "../minerals.js";
import { COLOURS, plotIn } from "../plot.js";
import { counted } from "../words.js";

const form = $("#filters");
const draw = plotIn($("#plot"));
const overlaid = new Map();
const COLUMNS = [{ title: "Sample", cell: (each) => sampleCell(each, tickBox(each)) }, RESULT, GRADE, LAB, MINERALS, PLACE, STORED];
let next = null;
let searches = 0;

function tickBox({ id, kind, sample_id }) {
  const box = el("input", { type: "checkbox", "aria-label": `Overlay ${sample_id}` });
  [box.checked, box.disabled] = [overlaid.has(id), kind !== "spectrum"];
  box.addEventListener("change", () =>
    attempt($("#outcome"), async () => {
      const curve = box.checked && (await get(`/measurements/${id}`)).spectrum;
      if (curve && !curve.wavelengths_nm) {
        box.checked = false;
        throw new Error(`${sample_id} was sent without wavelengths, so it can’t be overlaid.`);
      }
      if (curve && box.checked) overlaid.set(id, { ...curve, label: sample_id });
      else overlaid.delete(id);
      showOverlay();
    }),
  );
  return el("label", box);
}

function showOverlay() {
  $("#overlay").hidden = !overlaid.size;
  draw([...overlaid.values()].map((curve, index) => ({ ...curve, colour: COLOURS[index % COLOURS.length] })));
}

async function load(before) {
  const [filters, mine] = [values(form), ++searches];
  const page = await get("/measurements", { campaign, ...filters, before });
  if (mine !== searches) return;
  const [rows, filtered] = [table(COLUMNS, page.items), Object.values(filters).some(Boolean)];
  if (before) $("#list tbody").append(...(rows?.tBodies[0].rows ?? []));
  else put($("#list"), rows);
  next = page.next;
  setText($("#total"), counted(page.total, "measurement"));
  $("#more").hidden = !next;
  $("#no-match").hidden = page.total > 0 || !filtered;
  $("#nothing-yet").hidden = page.total > 0 || filtered;
  history.replaceState(null, "", address(location.pathname, { campaign, ...filters }));
}

/** Fetched first, so that a refusal shows here and not as a page of JSON. */
async function download(format) {
  $(".popup").open = false;
  $("#outcome").textContent = "Preparing the export…";
  const response = await request("GET", address("/api/v1/export", { campaign, ...values(form), format }));
  const name = response.headers.get("Content-Disposition").match(/filename="(.*)"/)[1];
  const href = URL.createObjectURL(await response.blob());
  el("a", { href, download: `${campaign}-${name}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

const search = () => attempt($("#outcome"), () => load());

form.addEventListener("input", debounced(search));
form.addEventListener("submit", (event) => event.preventDefault());
$("#more").addEventListener("click", () => attempt($("#outcome"), () => load(next)));
$("#clear").addEventListener("click", () => {
  overlaid.clear();
  for (const box of document.querySelectorAll("#list :checked")) box.checked = false;
  showOverlay();
});
for (const button of document.querySelectorAll("[data-format]")) {
  button.addEventListener("click", () => attempt($("#outcome"), () => download(button.dataset.format)));
}

fill(form, Object.fromEntries(new URLSearchParams(location.search)));
$("details", form).open = [...form.querySelectorAll("details [name]")].some((field) => field.value);
search();
