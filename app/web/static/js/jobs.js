// The campaign's latest jobs, followed while any of them runs.
import { campaign, get, pageAddress, pause, send } from "./api.js";
import { $, el, put } from "./dom.js";
import { onPress, say } from "./forms.js";
import { counted, sentence, when } from "./words.js";

const SHOWN = 4;
const NAMES = { rescore: "Re-score", reprocess: "Reprocessing", minerals: "Naming the minerals" };
const WHOLE = { calibrate: "Calibration", screen: "Trial of every analyte" };
const TONES = { done: ".ore", failed: ".refused" };
const section = $("#jobs");
let rows = new Map();
let watch = 0;

export const isActive = (job) => job.state === "queued" || job.state === "running";

function followUp(job) {
  if (isActive(job)) {
    const cancel = el("button", "Cancel");
    onPress(cancel, () => send("POST", `/admin/jobs/${job.id}/cancel`));
    return [el("progress", { max: job.total, "aria-label": "Progress" }), cancel];
  }
  if (job.state !== "done" || job.kind === "screen") return null;
  return job.kind === "calibrate"
    ? el("a.button", { href: pageAddress(`/admin/models/${job.model}`) }, "Read the validation report")
    : el("a.button", { href: pageAddress("/measurements") }, "See the results");
}

function row(job) {
  const name = WHOLE[job.kind] ?? `${NAMES[job.kind] ?? sentence(job.kind)} of ${counted(job.total, "measurement")}`;
  const state = el(`b.tag${TONES[job.state] ?? ""}`, sentence(job.state));
  const words = el("span", el("b", name), " ", state, " ", el("small", when(job.created_at)), job.message && el("p", job.message));
  return el("li", words, followUp(job));
}

/** A row is kept while only its progress changes, so that Cancel stays under the finger. */
function show(jobs) {
  const keyOf = (job) => job.id + job.state;
  if (jobs.map(keyOf).join() !== [...rows.keys()].join()) {
    rows = new Map(jobs.map((job) => [keyOf(job), row(job)]));
    put($("ul", section), [...rows.values()]);
  }
  for (const job of jobs.filter(isActive)) $("progress", rows.get(keyOf(job))).value = job.done;
  section.hidden = !jobs.length;
}

/** `onChange` is called when a job has finished, before it is shown as done. */
export async function watchJobs(wanted = () => true, onChange = () => {}) {
  const mine = ++watch;
  let last = mine === 1 ? null : "";
  for (let active = true; active && mine === watch; await pause(300)) {
    try {
      const jobs = (await get("/admin/jobs", { campaign })).filter(wanted).slice(0, SHOWN);
      if (mine !== watch) return;
      const done = jobs.filter((job) => job.state === "done").map((job) => job.id).join();
      if (done !== (last ?? done)) await onChange();
      last = done;
      show(jobs);
      say($(".outcome", section), "");
      active = jobs.some(isActive);
    } catch (error) {
      say($(".outcome", section), error.message, true);
      await pause(2000);
    }
  }
}
