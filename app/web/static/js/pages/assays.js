import { asUpload, campaignPath, send } from "../api.js";
import { listCertificates } from "../certificates.js";
import { askIfUnsure } from "../choices.js";
import { $, el, foldedTable, put, setText, stats } from "../dom.js";
import { onDrop } from "../dropping.js";
import { act, fill, onFiles, onSubmit, values } from "../forms.js";
import { assay, counted } from "../words.js";

const HEADINGS_SHOWN = 30;
const form = $("#sheet");
const LINE = { title: "Line", labelled: true, cell: (each) => String(each.line) };
const COLUMNS = [
  { title: "In the sheet", cell: (line) => el("b", line.lab_id) },
  LINE,
  { title: "Sample", labelled: true, cell: (line) => line.sample_id },
  { title: "Copper", labelled: true, cell: (line) => assay(line.copper_pct, line.qualifier) },
];
const REASON = { title: "Why it is left out", cell: (each) => each.reason };
const CELL = [{ title: "Sample", cell: (each) => el("b", each.sample_id) }, LINE, { title: "Analyte", cell: (each) => each.analyte }];
const FATES = { replaced: "The new replaces it", needs_replace: "The old stays, unless you tick Replace", limit_refused: "The old stays: a limit never replaces a grade" };
const ROLES = { other_method: "result by another method", repeat: "laboratory repeat", xrf: "handheld reading" };
let sheet = null;
let previewed = null; // What Import sends: exactly the sheet and options on show.

async function submit({ file, options }, dry_run) {
  // A browser won't read a file that has changed, and reports that as a failure of the network.
  const bytes = await file.arrayBuffer().catch(() => {
    $("#preview").hidden = true;
    throw new Error(`${file.name} has been changed or moved since you chose it. Choose it again.`);
  });
  return send("POST", `/admin${campaignPath}/assays`, asUpload(new File([bytes], file.name)), { ...options, dry_run });
}

function oldBesideNew({ analytes, differences }) {
  const inPpm = new Set(analytes.filter((each) => each.shown_in === "ppm").map((each) => each.analyte));
  const written = ({ analyte }, pct, qualifier) => (inPpm.has(analyte) ? assay(pct * 1e4, qualifier).replace("%", " ppm") : assay(pct, qualifier));
  const origin = (each) => el("small", each.old_withdrawn ? "withdrawn" : each.old_certificate);
  const columns = [
    ...CELL,
    { title: "Old", labelled: true, cell: (each) => [written(each, each.old_pct, each.old_qualifier), " ", origin(each)] },
    { title: "New", labelled: true, cell: (each) => el("b", written(each, each.new_pct, each.new_qualifier)) },
    { title: "What happens", cell: (each) => FATES[each.fate] },
  ];
  return foldedTable("Old beside new", differences, columns);
}

function firstFew(headings) {
  const more = headings.length - HEADINGS_SHOWN;
  return headings.slice(0, HEADINGS_SHOWN).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

function howRead({ certificate, id_column, analytes, passed_over, new: fresh }) {
  const read = analytes.map(({ analyte, columns, unit }) => `${analyte}${analyte === "Cu" ? ` from “${columns.join("” and “")}”` : ""} in ${unit === "pct" ? "percent" : unit}`);
  const apart = Object.entries(ROLES).filter(([role]) => fresh[role]);
  return [
    `Certificate ${certificate}. ${id_column ? `Ids from “${id_column}”` : "Samples by hole and depths"}. ${read.join(", ")}.`,
    apart.length && `Kept apart from the grades: ${apart.map(([role, words]) => `${words} (${fresh[role]})`).join(", ")}.`,
    passed_over.length && `Columns passed over: ${firstFew(passed_over)}.`,
  ].filter(Boolean).join(" ");
}

function show(report) {
  const { stored, matched, unmatched, conflicting } = report;
  const assays = counted(Object.values(report.new).reduce((sum, count) => sum + count, 0), "assay");
  const isNews = Object.keys(report.new).length > 0;
  setText($("#heading"), stored ? `${assays} imported` : isNews ? "Preview: nothing is stored yet" : "Preview: there is nothing new to store");
  setText($("#columns"), howRead(report));
  setText($("#store"), `Import ${assays}`);
  put($("#headings"), report.headings.map((value) => el("option", { value })));
  put($("#counts"), stats({ Matched: matched.length, Unmatched: unmatched.length, Conflicting: conflicting.length }));
  put(
    $("#lines"),
    report.warnings.map((warning) => el("p.notice.error", warning)),
    report.verdicts.map((each) => el("p.notice", each.summary)),
    report.notes.map((note) => el("p.notice.warning", note)),
    oldBesideNew(report),
    foldedTable("Conflicting", conflicting, [...COLUMNS, REASON]),
    foldedTable("Unmatched", unmatched, [...COLUMNS, REASON]),
    foldedTable("Cells with no value", report.unread, [...CELL, REASON], false),
    foldedTable("Matched", matched, COLUMNS, !stored),
  );
  $("#store").hidden = stored || !isNews;
  $("#onward").hidden = !stored;
  $("#preview").hidden = false;
  if (stored) listCertificates();
}

function answer(choice) {
  fill(form, choice);
  act(form, preview);
}

async function preview() {
  $("#preview").hidden = true;
  put($("#question"));
  if (!sheet) throw new Error("Choose the laboratory’s sheet first.");
  const asked = { file: sheet, options: values(form) };
  const [report] = await Promise.allSettled([submit(asked, true)]);
  if (asked.file !== sheet || JSON.stringify(asked.options) !== JSON.stringify(values(form))) return preview();
  if (report.reason) {
    if (askIfUnsure($("#question"), report.reason, answer)) return;
    throw report.reason;
  }
  previewed = asked;
  show(report.value);
  $("#heading").scrollIntoView({ block: "nearest" });
}

function choose(file) {
  sheet = file;
  form.reset(); // The last sheet's unit says nothing about this one's.
  setText($("#chosen"), file.name);
  act(form, preview);
}

onSubmit(form, preview);
onFiles($("#file"), ([file]) => choose(file));
onDrop($("#drop"), async (files) => choose((await files)[0].file));
form.addEventListener("input", () => ($("#preview").hidden = true));
form.addEventListener("change", ({ target }) => target.name && sheet && act(form, preview));
$("#store").addEventListener("click", () => act(form, async () => show(await submit(previewed, false))));
