// Earlier imports, each of which can be undone or regrouped.
import { address, campaign, get, send } from "../api.js";
import { $, el, put, setText, table } from "../dom.js";
import { act, attempt, debounced, onSubmit, say, values } from "../forms.js";
import { counted, when } from "../words.js";
import { findings, groupingOf } from "./report.js";

const [section, form] = [$("#past"), $("#regroup")];
const COLUMNS = [
  { title: "Import", cell: (each) => el("a", { href: measurementsOf(each.id, each.undone) }, each.name) },
  { title: "When", cell: (each) => [when(each.at), " ", el("small", each.author)] },
  { title: "Repeats", labelled: true, cell: ({ options }) => String(options.repeats ?? (options.group_by ? "By name" : "None")) },
  { title: "Measurements", labelled: true, cell: standing },
  { title: "", cell: (each) => el("span.row", (each.in_use > 0 || each.undone) && button("Regroup", each, offerRegrouping), !each.undone && button("Undo", each, undo)) },
];
let regrouping = null;
let previews = 0;

export const measurementsOf = (id, voided) => address("/measurements", { campaign, import_id: id, voided: voided || null });

function standing({ measurements, in_use: inUse, undone, finished }) {
  if (undone) return el("span.tag.refused", "UNDONE");
  const words = inUse === measurements ? inUse.toLocaleString("en") : `${inUse} of ${measurements} in use`;
  return [words, !finished && el("small", " Not finished: still running, or cut short")];
}

function button(words, past, action) {
  const made = el("button", { "aria-label": `${words} ${past.name}` }, words);
  made.addEventListener("click", () => action(past));
  return made;
}

export async function showPast() {
  const found = await get("/imports", { campaign, limit: 100 });
  section.hidden = !found.length;
  put($("#imports"), table(COLUMNS, found));
}

function undo({ id, name, in_use: inUse }) {
  if (!confirm(`Undo ${name}? This voids ${counted(inUse, "measurement")}, and brings back any that it replaced.`)) return;
  act(section, async () => {
    const { voided, restored } = await send("POST", `/imports/${id}/undo`).finally(showPast);
    form.hidden = $("#report").hidden = true;
    return `${counted(voided, "measurement")} voided${restored ? `, and ${restored} brought back` : ""}.`;
  });
}

function offerRegrouping(past) {
  form.reset();
  [regrouping, form.hidden] = [past, false];
  setText($("h2", form), `Regroup ${past.name}`);
  form.elements.grouping.value = past.options.group_by || past.options.repeats ? "none" : "name";
  form.scrollIntoView();
  preview();
}

function preview() {
  const mine = ++previews;
  put($("#regrouped"), el("p.quiet", "Reading the files…"));
  attempt($(".outcome", form), async () => {
    const report = await send("POST", `/imports/${regrouping.id}/regroup`, { ...groupingOf(values(form)), dry_run: true });
    if (mine === previews) put($("#regrouped"), findings(report, true));
  });
}

form.addEventListener("input", debounced(preview));
form.addEventListener("reset", () => (form.hidden = true));
onSubmit(form, async (fields) => {
  const report = await send("POST", `/imports/${regrouping.id}/regroup`, groupingOf(fields));
  form.hidden = $("#report").hidden = true;
  await showPast();
  say($(".outcome", section), `Regrouped into ${counted(report.samples, "sample")}.`);
});
