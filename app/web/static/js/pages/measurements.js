import { address, campaign, get } from "../api.js";
import { GRADE, LAB, PLACE, RESULT, sampleCell } from "../columns.js";
import { $, el, put, setText, table } from "../dom.js";
import { download } from "../download.js";
import { attempt, debounced, fill, values } from "../forms.js";
import { MINERALS } from "../minerals.js";
import { COLOURS, plotIn } from "../plot.js";
import { counted, when } from "../words.js";

const form = $("#filters");
const draw = plotIn($("#plot"), $("#plot").dataset.scale);
const overlaid = new Map();
const SCANNED = { title: "Scanned", cell: (each) => when(each.taken_at ?? each.created_at) };
const COLUMNS = [{ title: "Sample", cell: (each) => sampleCell(each, tickBox(each)) }, RESULT, GRADE, LAB, MINERALS, PLACE, SCANNED];
const [PAGE_ROWS, MOST_ROWS] = [50, 1000];
let listed = {}; // The filters of the rows on show, which the form may have left behind.
let isSearching = false;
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

/** Lists at least `count` rows anew, or with `older` adds the next page of the list on show. */
async function load({ older = false, count = 0 } = {}) {
  if (older && isSearching) return;
  const [filters, mine] = [older ? listed : values(form), ++searches];
  isSearching = true;
  const items = [];
  let page = { next: older ? next : null };
  try {
    do {
      const limit = Math.min(Math.max(count - items.length, PAGE_ROWS), MOST_ROWS);
      page = await get("/measurements", { ...query(filters), before: page.next, limit });
      items.push(...page.items);
    } while (page.next && items.length < count);
  } finally {
    if (mine === searches) isSearching = false;
  }
  if (mine !== searches) return;
  const [rows, filtered] = [table(COLUMNS, items), Object.values(filters).some(Boolean)];
  if (older) $("#list tbody").append(...(rows?.tBodies[0].rows ?? []));
  else put($("#list"), rows);
  [listed, next] = [filters, page.next];
  setText($("#total"), counted(page.total, "measurement"));
  $("#more").hidden = !next;
  $("#no-match").hidden = page.total > 0 || !filtered;
  $("#nothing-yet").hidden = page.total > 0 || filtered;
  remember();
}

/** In this entry of the history, so that Back and reload return to the same row. */
function remember() {
  const place = { count: document.querySelectorAll("#list tbody tr").length, top: scrollY };
  history.replaceState(place, "", address(location.pathname, { campaign, ...listed }));
}

function query(filters) {
  const byDay = filters.scanned_since || filters.scanned_until;
  return { campaign, ...filters, time_zone: byDay && Intl.DateTimeFormat().resolvedOptions().timeZone };
}

async function exportAs(format) {
  $(".popup").open = false;
  $("#outcome").textContent = "Preparing the export…";
  return download("/export", { ...query(values(form)), format });
}

const search = () => attempt($("#outcome"), () => load());

form.addEventListener("input", debounced(search));
form.addEventListener("submit", (event) => event.preventDefault());
$("#more").addEventListener("click", () => attempt($("#outcome"), () => load({ older: true })));
$("#clear").addEventListener("click", () => {
  overlaid.clear();
  for (const box of document.querySelectorAll("#list :checked")) box.checked = false;
  showOverlay();
});
for (const button of document.querySelectorAll("[data-format]")) {
  button.addEventListener("click", () => attempt($("#outcome"), () => exportAs(button.dataset.format)));
}

fill(form, Object.fromEntries(new URLSearchParams(location.search)));
$("details", form).open = [...form.querySelectorAll("details [name]")].some((field) => field.value);
$("#of-import").hidden = !form.elements.import_id.value;
history.scrollRestoration = "manual";
const place = history.state;
await attempt($("#outcome"), () => load({ count: place?.count }));
scrollTo(0, place?.top ?? 0);
addEventListener("scroll", debounced(remember));
$("#list").addEventListener("click", remember);
