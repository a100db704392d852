import { analyteHistory, isOfAnalyte, targetFacts } from "../analytes.js";
import { get, send } from "../api.js";
import { GRADE, STORED } from "../columns.js";
import { $, el, facts, put, table } from "../dom.js";
import { eventTable } from "../events.js";
import { attempt, fill, onSubmit, values } from "../forms.js";
import { reload } from "../leaving.js";
import { plotIn } from "../plot.js";
import { verdict } from "../verdict.js";
import { answerTag, assay, place, sentence, signed, when } from "../words.js";

const path = location.pathname;
const { cutoff } = document.body.dataset;
const SOURCES = { api: "The API or a form", file: "Imported file", table: "Imported table", folder: "Watched folder", serial: "Instrument" };
const RESULTS = [
  { title: "The model’s result", cell: (past) => [answerTag(past.answer), past.on_show && [" ", el("b", "On show")]] },
  GRADE,
  { title: "Model", labelled: true, cell: ({ result }) => result.model && [result.model_name, " ", el("code", result.model.slice(0, 8))] },
  { title: "Revision", labelled: true, cell: (each) => String(each.revision) },
  STORED,
];
let seen = null; // Sent with a correction, so that it undoes nothing done on another tablet.
let seenPlace = {};
const toSeconds = (stamp) => stamp?.slice(0, 19).replace("T", " ");

function details(found) {
  return facts([
    ["Purpose", sentence(found.purpose) + (found.qc_of ? `: ${found.qc_of}` : "")],
    ["Laboratory", found.kind === "spectrum" && (found.lab_copper_pct === null ? "No assay" : `${assay(found.lab_copper_pct, found.lab_qualifier)} Cu`)],
    ...targetFacts(found),
    ["Hole and depth", place(found)],
    ["Position", found.latitude !== null && found.longitude !== null && `${found.latitude.toFixed(6)}, ${found.longitude.toFixed(6)}`],
    ["Notes", found.notes],
    ["Source", SOURCES[found.source]],
    ["Instrument", found.instrument],
    ["Condition", found.condition],
    ["Scanned by", found.author],
    ["Instrument’s clock", toSeconds(found.taken_at)],
    ["Stored", when(found.created_at)],
  ]);
}

function scanDetails(scan) {
  const drift = scan.reference_drift_pct !== null && signed(scan.reference_drift_pct);
  const original = el("a", { href: `/api/v1/files/${scan.file}`, download: scan.name.split(/[\\/]/).at(-1) }, "Download");
  const pairs = [["Original", original], ["White reference", toSeconds(scan.reference_taken_at)], ["Reference drift", drift]];
  return el("details", el("summary", scan.name), el("dl.facts", facts([...pairs, ...scan.fields])));
}

function show(found) {
  put($("#verdict"), verdict(found, cutoff ? Number(cutoff) : null));
  put($("#facts"), details(found));
  plotIn($("#plot"), found.kind === "sonar" ? "Energy" : $("#plot").dataset.scale)([found.spectrum]);
  put($("#processing"), found.processing_notes.map((note) => el("li", note)));
  const past = found.results.toReversed();
  put($("#history"), eventTable(found.events), table(RESULTS, past.filter((each) => !isOfAnalyte(each))), analyteHistory(past));
  $("#scans").append(...found.scans.map(scanDetails));
  $("#scans").hidden = !found.scans.length;
  if (!$("#correct")) return;
  fill($("#correct"), found);
  fill($("#move"), found);
  const { reason: _, ...shown } = values($("#correct"));
  [seen, seenPlace] = [shown, values($("#move"))];
  $("#mend").hidden = false;
}

onSubmit($("#correct"), async (changes) => {
  await send("PATCH", path, { ...changes, seen });
  reload();
});

// Only what was changed here: the id on show may have been corrected on another tablet since.
onSubmit($("#move"), async ({ reason, ...wanted }) => {
  const changes = Object.entries(wanted).filter(([name, value]) => value !== seenPlace[name]);
  if (!changes.length) throw new Error("Give another sample, or choose another campaign.");
  await send("POST", `${path}/move`, { reason, ...Object.fromEntries(changes) });
  reload();
});

for (const action of ["void", "unvoid"]) {
  onSubmit($(`#${action}`), async (fields) => {
    await send("POST", `${path}/${action}`, fields);
    reload();
  });
}

attempt($("#outcome"), async () => show(await get(path)));
