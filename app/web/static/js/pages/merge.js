import { address, asUpload, get, pause, send } from "../api.js";
import { conflictTable, showConflicts } from "../conflicts.js";
import { $, el, put, setText, stats } from "../dom.js";
import { act, attempt, onPress, onSubmit, say } from "../forms.js";
import { goTo } from "../leaving.js";
import { counted, sentence } from "../words.js";
import { showShare } from "../work.js";

const [form, section] = [$("#start"), $("#run")];
const GROUPS = { added: "New", changed: "Changed", joined: "Stored on both sides, and now one" };
let start = null;
let following = null;

function rescoreOffer([campaign, count]) {
  const button = el("button", "Re-score");
  button.addEventListener("click", () =>
    act(section, async () => {
      await send("POST", "/admin/rescore", { campaign });
      goTo(address("/admin/models", { campaign }));
    }),
  );
  return el("p.notice.warning.row", el("span", `In ${campaign}, the active model has yet to grade ${counted(count, "measurement")}.`), button);
}

function told(report) {
  const figures = Object.entries(GROUPS).map(([group, title]) => {
    const counts = Object.entries(report[group]).map(([name, count]) => [sentence(name), count]);
    return counts.length > 0 && [el("h3", title), el("dl.stats", stats(Object.fromEntries(counts)))];
  });
  if (report.stored) return [figures, Object.entries(report.to_rescore).map(rescoreOffer)];
  const heading = el("h3", `${counted(report.open_conflicts, "conflict")} would be left to settle`);
  return [figures, report.new_conflicts > 0 && [heading, conflictTable(report.conflicts)]];
}

function title({ state, file, dry_run, report }) {
  if (state === "running") return `${dry_run ? "Trying out" : "Merging"} ${file}`;
  if (!report) return `${file} was not merged`;
  if (!report.brought_news) return `${file} has nothing new`;
  return dry_run ? `What ${file} would bring` : `Merged ${file}`;
}

function show(run) {
  const [isRunning, bar] = [run.state === "running", $("progress", section)];
  section.hidden = false;
  setText($("h2", section), title(run));
  bar.hidden = $("#cancel").hidden = !isRunning;
  showShare(bar, run);
  put($("#report"), run.report && told(run.report));
  $("#confirm").hidden = !(start && run.dry_run && run.report?.brought_news);
  say($(".outcome", section), run.message ?? "", run.state === "failed");
}

async function follow(run) {
  following = run.id;
  for (show(run); run.state === "running"; show(run)) {
    await pause(300);
    run = await get(`/admin/merges/${run.id}`);
    if (following !== run.id) return;
  }
}

onSubmit(form, async ({ path, setup_only }) => {
  const [file] = $("#file").files;
  if (!file && !path) throw new Error("Choose a backup file, or type its path.");
  if (file?.size > Number(form.dataset.mostBytes)) {
    throw new Error(`${file.name} is too large to upload. Put it where the computer that runs Orelight can read it, and type its path.`);
  }
  start = (dry_run) =>
    file
      ? send("POST", "/admin/merges/upload", asUpload(file), { setup_only, dry_run })
      : send("POST", "/admin/merges", { path, setup_only, dry_run });
  await follow(await start(true));
});

// A preview holds only for what was asked. The file and the path are two ways to say one thing.
form.addEventListener("input", ({ target }) => {
  $("#confirm").hidden = true;
  start = null;
  if (target.type === "file") form.elements.path.value = "";
  if (target.name === "path") $("#file").value = "";
});

$("#confirm").addEventListener("click", () => {
  $("#confirm").hidden = true;
  act(form, async () => {
    await follow(await start(false));
    await showConflicts();
  });
});
onPress($("#cancel"), () => send("POST", `/admin/merges/${following}/cancel`));

attempt($("#conflicts .outcome"), async () => {
  const [latest] = await get("/admin/merges");
  if (latest && !following && (latest.state === "running" || !latest.dry_run)) await follow(latest);
  await showConflicts();
});
