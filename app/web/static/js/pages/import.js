import { campaign, send } from "../api.js";
import { bytesOf, isClutter, planUploads } from "../batches.js";
import { askIfUnsure } from "../choices.js";
import { $, put, setText } from "../dom.js";
import { named, onDrop } from "../dropping.js";
import { act, attempt, debounced, onFiles, onSubmit, values } from "../forms.js";
import { measurementsOf, showPast } from "../imports/past.js";
import { findings, groupingOf, together } from "../imports/report.js";
import { counted } from "../words.js";
import { cancelAll } from "../work.js";

const form = $("#upload");
const invitation = $("#chosen").textContent;
let chosen = [];
let answers = {};
let importId = null; // Kept after a lost connection, so that a second press goes on with the same import.
let previews = 0;
let cancels = 0;

function choose(files) {
  [chosen, answers, importId] = [files, {}, null];
  const words = files.length === 1 ? files[0].path : counted(files.length, "file");
  setText($("#chosen"), files.length ? `${words} ready to import` : invitation);
  preview();
}

async function upload(batch, query) {
  if (bytesOf(batch) > form.dataset.mostBytes * 0.99 || batch.length >= form.dataset.mostFiles) {
    const error = "Too large to upload in one piece. Use `orelight import` for it.";
    return { failed: batch.map(({ path }) => ({ file: path, error })) };
  }
  const body = new FormData();
  for (const { path, file } of batch) body.append("files", file, path);
  return send("POST", "/imports", body, query);
}

/** Sends the files in batches, and shows the report as it grows, for as long as `isWanted`. */
async function run(files, isPreview, isWanted) {
  const cancelsBefore = cancels;
  const { scale, condition, feet, ...fields } = values(form);
  const grouping = groupingOf(fields);
  const query = { campaign, ...grouping, scale, condition, feet, ...answers, from_folder: files.length > 1, dry_run: isPreview };
  const isLeft = (each) => files.length > 1 && isClutter(each);
  const { batches, failed } = await planUploads(files.filter((each) => !isLeft(each)), grouping);
  const parts = [{ failed, passed_over: files.filter(isLeft).map(({ path }) => ({ file: path, message: "Not a scan or a table." })) }];
  let done = files.length - batches.flat().length;
  for (const batch of [...batches, null]) {
    if (!isWanted()) return;
    show(together(parts), done, files.length, isPreview);
    // One call shows its own progress.
    $("#progress").hidden = $("#cancel").hidden = !batch || batches.length === 1;
    if (!batch) return;
    if (cancels !== cancelsBefore) throw new Error("Cancelled.");
    parts.push(await upload(batch, { ...query, import_id: isPreview ? null : importId, more_to_come: batch !== batches.at(-1) }));
    if (!isPreview) importId = parts.at(-1).import_id ?? importId;
    done += batch.length;
  }
}

function show(report, done, total, isPreview) {
  const [doing, finished] = isPreview ? ["Read", "Preview: nothing is stored yet"] : ["Imported", "Import finished"];
  $("#report").hidden = false;
  $("#progress").value = done / total;
  setText($("#progress-words"), done === total ? finished : `${doing} ${done} of ${counted(total, "file")}`);
  put($("#findings"), findings(report, isPreview));
  $("#see").hidden = isPreview || !report.imported;
  $("#see").href = measurementsOf(importId);
  const unsure = report.failed.find((each) => each.option);
  askIfUnsure($("#question"), unsure ? { ...unsure, code: "choice_needed", message: unsure.error } : {}, answer);
}

function stopped(why) {
  $("#progress").hidden = $("#cancel").hidden = true;
  setText($("#progress-words"), "Stopped before the end");
  put($("#findings")); // They lack what the last call stored. The list of earlier imports has it all.
  throw new Error(why);
}

function answer(given) {
  if (given.scale) [form.elements.scale.value, $("details", form).open] = [given.scale, true];
  else Object.assign(answers, given);
  preview();
}

function preview() {
  const mine = ++previews;
  if (!chosen.length || form.ariaBusy === "true") return;
  attempt($(".outcome", form), () => run(chosen, true, () => mine === previews).catch((error) => mine === previews && stopped(error.message)));
}

onSubmit(form, async () => {
  const files = chosen;
  if (!files.length) throw new Error("Choose some files first.");
  previews++;
  await run(files, false, () => true).catch((error) => {
    showPast().catch(() => {}); // Whatever stopped the import is what to tell.
    if (!importId) stopped(error.message);
    stopped(`${error.code === "cancelled" ? "Cancelled." : error.message} Press Import to go on: what is stored is not stored twice.`);
  });
  $("#report").scrollIntoView({ block: "nearest" });
  importId = null;
  // Files that raised a question stay chosen, to be imported once it is answered.
  if (chosen === files && !$("#question").hasChildNodes()) choose([]);
  await showPast();
});

$("#cancel").addEventListener("click", () => {
  cancels++;
  cancelAll();
});

const previewSoon = debounced(preview, 400);
form.addEventListener("input", ({ target }) => target.name && previewSoon());
for (const input of [$("#files"), $("#folder")]) onFiles(input, (files) => choose(files.map(named)));
onDrop($("#drop"), (files) => files.then(choose, (error) => act(form, () => Promise.reject(error))));
addEventListener("beforeunload", (event) => form.ariaBusy === "true" && event.preventDefault());
attempt($(".outcome", form), showPast);
