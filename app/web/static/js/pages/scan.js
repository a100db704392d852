// The Scan screen. It shows the server's state, so that a reload or a second tablet agrees.
import { campaign, get, pageAddress, request, send, timeLimit } from "../api.js";
import { $, el, setText } from "../dom.js";
import { attempt, explain, onPress, say } from "../forms.js";
import { acquisitionPanel, idlePanel, isActive, pendingPanel } from "../scan/answer.js";
import { learnCampaign, obstacleOf, showWarnings } from "../scan/campaign.js";
import { update } from "../scan/drawing.js";
import * as entry from "../scan/entry.js";
import { showFiles, tickedFiles } from "../scan/files.js";
import { plotAcquisition } from "../scan/live_plot.js";
import { lacksReference, showStation, showStationUnknown } from "../scan/station.js";
import { advice } from "../verdict.js";
import { counted } from "../words.js";

const POLL_MS = { active: 150, idle: 1000 };
const PATIENCE_S = { poll: 5, start: 8 };
const CAMPAIGN_MS = 10_000;
const CONSIDERING_MS = 400; // Some scanners end a code with two Enters.

let instrument = null;
let known = null;
let learnt = null; // The acquisition as it stood when the campaign was last read.
let repeated = null; // The id of an acquisition whose sample had been scanned before.
let pending = null; // An order from this screen that has no acquisition.
let away = null;
let orders = 0;
let wake = () => {};

const own = () => (instrument?.acquisition?.campaign === campaign ? instrument.acquisition : null);
const isStarting = () => Boolean(pending && !pending.message);
const same = (one, other) => one?.toLowerCase() === other?.toLowerCase();

function readiness() {
  if (!instrument || !known) return { obstacle: away ?? undefined };
  const obstacle = away ?? obstacleOf(instrument, known)[0];
  return { obstacle, lacksReference: lacksReference(instrument, known.settings), watching: instrument.kind === "folder" };
}

function show() {
  const [acquisition, ready, verdict] = [own(), readiness(), $("#verdict")];
  const waiting = pending && !isActive(acquisition);
  if (waiting) {
    update(verdict, [pending, ready], () => pendingPanel(pending, ready));
  } else if (acquisition) {
    const [cutoffPct, again] = [known?.settings.cutoff_pct ?? null, repeated === acquisition.id];
    update(verdict, [acquisition, cutoffPct, again, acquisition.measurement || ready], () => {
      const shown = acquisitionPanel(acquisition, cutoffPct, ready);
      if (again) shown.append(advice(el("b", "Repeated id: "), "this sample was scanned before."));
      return shown;
    });
  } else if (instrument) {
    update(verdict, ready, () => idlePanel(ready));
  }
  if (pending || acquisition?.state !== "done") verdict.classList.remove("past");
  const stoppable = ["scanning", "paused"].includes(acquisition?.state);
  const files = stoppable && ready.watching && acquisition.done;
  [$("#cancel").hidden, $("#finish").hidden, $("#confirm").hidden] = [!stoppable, !files, !(waiting && pending.question)];
  setText($("#cancel"), files ? "Put aside" : "Cancel scan");
  setText($("#finish"), `Finish with ${counted(files || 0, "file")}`);
  setText($("#away"), away && `${verdict.textContent.includes(away) ? "" : `${away} `}What is shown may be out of date; this page keeps trying.`);
  if (!instrument || !known) return;
  showWarnings(instrument, known, verdict.textContent);
  showFiles(instrument.files, isActive(acquisition) ? acquisition.sample_id : entry.sampleId());
}

/** Whenever the last scan ends or is corrected, here or on another tablet, the offer may change. */
async function followCampaign() {
  const [acquisition, ordersBefore] = [own(), orders];
  const state = JSON.stringify(isActive(acquisition) ? acquisition.id : acquisition);
  const changed = state !== learnt;
  if (!changed && (isActive(acquisition) || performance.now() - known.at < CAMPAIGN_MS)) return;
  if (isActive(acquisition)) entry.showPrompt(known.prompt, true);
  else {
    const made = changed && acquisition?.measurement;
    const asked = { campaign, sample_id: made?.sample_id, kind: "spectrum", limit: 1 };
    const [latest, scans] = await Promise.all([learnCampaign(), made?.purpose === "sample" && !entry.form.elements.condition.value && get("/measurements", asked)]);
    known = latest;
    if (scans?.total > 1) repeated = acquisition.id;
    if (orders !== ordersBefore) return;
    entry.showPrompt(known.prompt, isStarting());
    if (changed) entry.returnFocus();
  }
  learnt = state;
}

function adopt(state) {
  const started = state.acquisition;
  if (instrument && started && started.id !== instrument.acquisition?.id) {
    if (pending?.message && same(started.sample_id, pending.sampleId)) entry.release(); // Its answer was lost.
    else if (pending?.message) sayNotScanned(pending.sampleId, pending.message);
    if (!isStarting()) pending = null;
    $("#verdict").classList.remove("past");
  }
  if (state.connected && (away || !instrument?.connected)) say($("#reference-outcome"), "");
  [instrument, away] = [state, null];
}

async function poll() {
  const ordersBefore = orders;
  const [state, first] = await Promise.all([get("/instrument", {}, PATIENCE_S.poll), !known && learnCampaign()]);
  known ??= first;
  // An answer from before the latest order would bring the previous sample's verdict back.
  if (orders !== ordersBefore) return;
  adopt(state);
  showStation(instrument, known.settings);
  show();
  await followCampaign();
  show();
  await plotAcquisition(pending ? null : own());
}

/** Beside the id, for when the large panel is taken by another sample. */
function sayNotScanned(sampleId, message) {
  say($("#order-outcome"), `${sampleId} was not scanned. ${message}`, true);
}

/** With `files`, those become the sample's repeats, and no others are waited for. */
async function start(files) {
  const sampleId = entry.sampleId();
  const confirmed = pending?.question && same(sampleId, pending.sampleId) && !pending.retyped;
  if (confirmed && performance.now() - pending.at < CONSIDERING_MS) return;
  if (confirmed) files ??= pending.files;
  let handed = { wasRefused: entry.keep };
  orders++;
  pending = { sampleId };
  try {
    const order = { ...entry.order(), confirmed: Boolean(confirmed), files };
    handed = entry.handOver();
    show();
    const acquisition = await (await request("POST", `/api/v1/instrument/${files ? "files/give" : "measure"}`, order, timeLimit(PATIENCE_S.start))).json();
    pending = null;
    if (![null, "sample"].includes(acquisition.sample.purpose)) handed.wasACheck();
    instrument &&= { ...instrument, acquisition };
  } catch (error) {
    const passing = error.status === 503 || error.code === "reference_needed" || error.message.startsWith("Orelight is not answering");
    pending = { sampleId, files, message: explain(error, entry.form), passing, question: error.code === "check_the_bag", at: performance.now() };
    if (passing && error.code !== "reference_needed") away = error.message;
    handed.wasRefused();
    if (error.code === "offer_changed") entry.release();
    if (isActive(own())) sayNotScanned(sampleId, pending.message);
  }
  learnt = null;
  orders++;
  show();
  wake();
}

entry.form.addEventListener("submit", (event) => {
  event.preventDefault();
  const sampleId = entry.sampleId();
  const underWay = isStarting() ? pending.sampleId : isActive(own()) && own().sample_id;
  say($("#order-outcome"), "");
  if (!sampleId) return;
  if (!underWay) return start();
  if (same(sampleId, underWay)) return entry.release(); // Its barcode was read twice.
  entry.keep();
  sayNotScanned(sampleId, `The instrument was busy with ${underWay}. Press Enter once it is free.`);
});

entry.form.addEventListener("input", ({ target }) => {
  if (pending) pending.retyped = true; // A question is about what was sent, and reading the code again is no answer.
  // Once another id is being typed, the verdict on show is plainly the previous sample's.
  if (target.name !== "sample_id") return;
  $("#verdict").classList.toggle("past", !pending && own()?.state === "done");
  show();
});

$("#confirm").addEventListener("click", () => entry.form.requestSubmit());

onPress($("#take-reference"), async () => {
  entry.focusId();
  await send("POST", "/instrument/reference");
  wake();
});

for (const action of ["cancel", "finish"]) {
  $(`#${action}`).addEventListener("click", async () => {
    entry.focusId();
    await attempt($("#order-outcome"), () => send("POST", `/instrument/acquisitions/${own().id}/${action}`));
    wake();
  });
}

async function giveFiles() {
  const files = tickedFiles();
  if (!files.length) throw new Error("Tick the files of one sample first.");
  if (isActive(own())) await send("POST", "/instrument/files/give", { campaign, sample_id: own().sample_id, files });
  else if (!entry.sampleId()) throw new Error("Type the sample’s id first, without pressing Enter.");
  else await start(files);
  wake();
}

onPress($("#give"), giveFiles);

/** With no `files`, all of them. */
async function dismiss(files) {
  await send("POST", "/instrument/files/dismiss", files.length ? { files } : undefined);
  wake();
}

onPress($("#dismiss"), () => dismiss(tickedFiles()));
$("#broken").addEventListener("click", ({ target }) => target.matches("button") && attempt($("#files .outcome"), () => dismiss([target.value])));
$("#unasked").addEventListener("change", show);

// Back and reload return to this campaign, whichever is chosen meanwhile in another tab.
history.replaceState(null, "", pageAddress("/"));

for (;;) {
  const woken = new Promise((resolve) => (wake = resolve));
  try {
    await poll();
  } catch (error) {
    away = error.message;
    showStationUnknown();
    show();
  }
  setTimeout(wake, isActive(own()) && !away ? POLL_MS.active : POLL_MS.idle);
  await woken;
}
