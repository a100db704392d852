import { asUpload, campaignPath, get, send } from "../api.js";
import { askIfUnsure } from "../choices.js";
import { $, el, foldedTable, put, setText, stats, table } from "../dom.js";
import { onDrop } from "../dropping.js";
import { attempt, onFiles, onPress, say } from "../forms.js";
import { counted, place, sentence } from "../words.js";

const KINDS = {
  unreadable: "Rows that can’t be read",
  negative_depth: "Negative depths",
  repeated_id: "Repeated ids",
  conflict: "Conflicts with stored samples",
  overlap: "Overlaps",
  gap: "Gaps",
  check: "Quality checks with nothing to compare",
};
const FIELDS = { from_m: "From", to_m: "To", qc_of: "Standard or original" };
const position = ({ latitude, longitude, x, y, z }) => (x === null ? [latitude, longitude] : [x, y, z]).filter((n) => n !== null).join(", ");
const SAMPLES = [
  { title: "Sample", cell: (each) => el("b.whole", each.name) },
  { title: "Hole and depth", cell: place },
  { title: "Purpose", cell: (each) => [sentence(each.purpose), each.qc_of && ` (${each.qc_of})`] },
  { title: "Position", cell: position },
  { title: "Notes", cell: (each) => each.notes },
];
const FINDINGS = [
  { title: "Sample", cell: (each) => el("b.whole", each.sample_id) },
  { title: "Line", labelled: true, cell: (each) => String(each.line) },
  { title: "What was found", cell: (each) => [each.message, each.left_out && el("b", " Left out.")] },
];
const told = ({ before, after }) =>
  Object.keys(after).map((name) => `${FIELDS[name] ?? sentence(name)}: ${before[name] ?? "empty"} → ${after[name] ?? "empty"}`);
const CHANGES = [
  { title: "Sample", cell: (each) => el("b.whole", each.sample_id) },
  { title: "Change", cell: (each) => told(each).join("; ") },
];
const form = $("#sheet");
let asked = null; // The sheet and its options. Load sends exactly what is on show.

function show(report) {
  const { stored, added, changed, unchanged, left_out, findings, passed_over } = report;
  setText($("#heading"), stored ? "The register is loaded" : added + changed ? "Preview: nothing is stored yet" : "There is nothing new to load");
  const kinds = Object.entries(report.purposes).map(([purpose, count]) => counted(count, purpose));
  setText($("#kinds"), [...kinds, counted(report.holes, "hole")].join(", "));
  put($("#counts"), stats({ New: added, Changed: changed, Unchanged: unchanged, "Left out": left_out }));
  put(
    $("#lines"),
    passed_over.length > 0 && el("p.notice", `Columns passed over: ${passed_over.join(", ")}.`),
    report.notes.map((note) => el("p.notice", note)),
    foldedTable("Changes to samples already scanned", report.scanned_changes, CHANGES),
    Object.entries(KINDS).map(([kind, name]) => {
      const own = findings.filter((each) => each.kind === kind);
      return foldedTable(name, own, FINDINGS, own.length <= 20);
    }),
    foldedTable("The first samples, as they were read", report.first, SAMPLES, !stored),
  );
  $("#store").hidden = stored || !(added + changed);
  $("#scan").hidden = !stored;
  $("#preview").hidden = false;
}

async function submit(dry_run) {
  const own = asked;
  $("#preview").hidden = true;
  say($(".outcome", form), dry_run ? "Reading…" : "Loading…");
  put($("#question"));
  const [{ value, reason }] = await Promise.allSettled([send("POST", `${campaignPath}/register`, asUpload(own.file), { ...own.options, dry_run })]);
  if (own !== asked) return;
  await attempt($(".outcome", form), async () => {
    if (reason && !askIfUnsure($("#question"), reason, (answer) => preview(own.file, { ...own.options, ...answer }))) throw reason;
    if (value) show(value);
    if (value?.stored) await showLoaded();
  });
}

function preview(file, options) {
  asked = { file, options: { ...options, feet: form.elements.feet.checked } };
  setText($("#chosen"), file.name);
  submit(true);
}

async function showLoaded() {
  const { registered, left, upcoming } = await get(`${campaignPath}/register`);
  $("#loaded").hidden = !registered;
  setText($("#left"), `${counted(registered, "bag")}, of which ${left.toLocaleString("en")} still to scan.`);
  put($("#upcoming"), table(SAMPLES, upcoming));
}

onFiles($("#file"), ([file]) => preview(file));
onDrop($("#drop"), async (files) => preview((await files)[0].file));
form.elements.feet.addEventListener("change", () => asked && preview(asked.file, asked.options));
$("#store").addEventListener("click", () => submit(false));
onPress($("#clear"), async () => {
  if (!confirm("Take every bag off the register? Samples that are scanned or assayed stay.")) return;
  await send("DELETE", `${campaignPath}/register`);
  $("#preview").hidden = true;
  await showLoaded();
});
attempt($(".outcome", form), showLoaded);
