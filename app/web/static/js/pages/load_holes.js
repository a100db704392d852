import { campaignPath, send } from "../api.js";
import { askIfUnsure } from "../choices.js";
import { $, ROWS_SHOWN, el, put, setText, stats, table } from "../dom.js";
import { act, onSubmit, values } from "../forms.js";
import { counted } from "../words.js";

const PATH = `/admin${campaignPath}/holes`;
const PROBLEMS = [
  { title: "File", cell: (each) => each.file },
  { title: "Line", labelled: true, cell: (each) => String(each.line) },
  { title: "Why it is left out", cell: (each) => each.cause },
];
const form = $("#files");
let answers = {};
let edits = 0;

function submit(dry_run) {
  const { collars: _, surveys: __, ...options } = values(form);
  const files = new FormData();
  for (const name of ["collars", "surveys"]) for (const file of form.elements[name].files) files.append(name, file);
  if (![...files].length) throw new Error("Choose the collars, the surveys or both.");
  return send("POST", PATH, files, { ...options, ...answers, dry_run });
}

function show({ stored, added, changed, unchanged, surveys, problems, notes }) {
  const count = added.length + changed.length;
  setText($("#heading"), stored ? `${counted(count, "hole")} loaded` : "Preview: nothing is stored yet");
  setText($("#store"), `Load ${counted(count, "hole")}`);
  put($("#counts"), stats({ New: added.length, Changed: changed.length, "As they were": unchanged, Surveys: surveys, Problems: problems.length }));
  put(
    $("#lines"),
    el("ul", notes.map((note) => el("li", note))),
    changed.length > 0 && el("p.notice.warning", `These get another collar or other surveys: ${changed.slice(0, ROWS_SHOWN).join(", ")}${changed.length > ROWS_SHOWN ? "…" : "."}`),
    table(PROBLEMS, problems.slice(0, ROWS_SHOWN)),
    problems.length > ROWS_SHOWN && el("p.quiet", `The first ${ROWS_SHOWN} problems are shown.`),
  );
  [$("#store").hidden, $("#onward").hidden, $("#preview").hidden] = [stored || !count, !stored, false];
}

async function preview() {
  const mine = edits;
  put($("#question"));
  try {
    const report = await submit(true);
    // Load sends what the form holds, so a preview of anything else must not show.
    return mine === edits ? show(report) : preview();
  } catch (error) {
    const answer = (more) => ((answers = { ...answers, ...more }), act(form, preview));
    if (!askIfUnsure($("#question"), error, answer)) throw error;
  }
}

function previewAnyFiles() {
  if (form.elements.collars.files.length || form.elements.surveys.files.length) act(form, preview);
}

onSubmit(form, preview);
form.addEventListener("input", () => (edits++, ($("#preview").hidden = true)));
form.addEventListener("change", ({ target }) => {
  if (target.type === "file") answers = {};
  if (target.name === "dip") delete answers.dip;
  previewAnyFiles();
});
previewAnyFiles(); // They may have been kept after Back.
$("#store").addEventListener("click", () => act(form, async () => show(await submit(false))));
onSubmit($("#remove"), async ({ hole }) => `${(await send("DELETE", PATH, undefined, { hole })).name} now has no collar.`);
