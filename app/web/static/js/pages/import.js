import { campaign, send } from "../api.js";
import { bytesOf, isClutter, planUploads } from "../batches.js";
import { $, el, put, setText, stats, table } from "../dom.js";
import { named, onDrop } from "../dropping.js";
import { act, onFiles, onSubmit } from "../forms.js";
import { counted } from "../words.js";

const FAILURES_SHOWN = 200;
const FAILURES = [
  { title: "Failed file", cell: ({ file }) => el("b", file) },
  { title: "Cause", cell: ({ file, error }) => error.replace(`${file}: `, "").replace(/^./, (letter) => letter.toUpperCase()) },
];
const form = $("#upload");
const invitation = $("#chosen").textContent;
let chosen = [];

function choose(files) {
  chosen = files.length > 1 ? files.filter((each) => !isClutter(each)) : files;
  const words = chosen.length === 1 ? chosen[0].path : counted(chosen.length, "file");
  setText($("#chosen"), files.length ? `${words} ready to import` : invitation);
}

async function upload(batch, query) {
  if (bytesOf(batch) > form.dataset.mostBytes * 0.99 || batch.length >= form.dataset.mostFiles) {
    const error = "Too large to upload in one piece. Use `orelight import` for it.";
    return { imported: 0, duplicates: 0, failed: batch.map(({ path }) => ({ file: path, error })) };
  }
  const body = new FormData();
  for (const { path, file } of batch) body.append("files", file, path);
  return send("POST", "/imports", body, query);
}

function show({ imported, duplicates, failed }, done, total) {
  $("#report").hidden = false;
  $("#progress").value = done / total;
  setText($("#progress-words"), done === total ? "Import finished" : `Imported ${done} of ${counted(total, "file")}`);
  put($("#counts"), stats({ "Scans or rows stored": imported, "Already stored": duplicates, Failed: failed.length }));
  const more = failed.length > FAILURES_SHOWN && el("p.quiet", `The first ${FAILURES_SHOWN} failures are shown.`);
  put($("#failures"), table(FAILURES, failed.slice(0, FAILURES_SHOWN)), more);
}

onSubmit(form, async ({ grouping: how, repeats }) => {
  const files = chosen;
  if (!files.length) throw new Error("Choose some files first.");
  const grouping = { group_by: how === "name" ? "name" : null, repeats };
  const { batches, failed } = await planUploads(files, grouping);
  const report = { imported: 0, duplicates: 0, failed };
  let done = failed.length;
  show(report, done, files.length);
  $("#report").scrollIntoView({ block: "nearest" });
  for (const batch of batches) {
    const part = await upload(batch, { campaign, ...grouping, from_folder: files.length > 1 }).catch((error) => {
      throw new Error(`${error.message} Press Import to go on: what is stored is not stored twice.`);
    });
    report.imported += part.imported;
    report.duplicates += part.duplicates;
    report.failed = report.failed.concat(part.failed);
    show(report, (done += batch.length), files.length);
  }
  if (chosen === files) choose([]);
});

form.addEventListener("change", () => {
  $("#count").hidden = form.elements.repeats.disabled = form.elements.grouping.value !== "count";
});
for (const input of [$("#files"), $("#folder")]) onFiles(input, (files) => choose(files.map(named)));
onDrop($("#drop"), (files) => act(form, async () => choose(await files)));
addEventListener("beforeunload", (event) => form.ariaBusy === "true" && event.preventDefault());
