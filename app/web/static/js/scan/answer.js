// What the Scan screen's large panel says in each state.
import { el } from "../dom.js";
import { advice, panel, verdict } from "../verdict.js";
import { place } from "../words.js";

export const isActive = (acquisition) => ["scanning", "paused", "saving"].includes(acquisition?.state);

const TAKE_A_REFERENCE = "Put the white panel under the probe and press Take reference.";

/** `readiness` is {obstacle, lacksReference, watching}, as things stand now. */
function nextStep({ obstacle, lacksReference }, then) {
  return advice(el("b", obstacle ?? (lacksReference ? TAKE_A_REFERENCE : then)));
}

export function idlePanel({ obstacle, lacksReference, watching }) {
  if (obstacle) return panel("idle", null, "Not ready", advice(obstacle));
  if (lacksReference) return panel("idle", null, "Take a reference", advice(TAKE_A_REFERENCE));
  const then = watching ? "Then scan with the instrument’s own program." : "";
  return panel("idle", null, "Ready", advice("Put the sample under the probe, type or scan its id, and press Enter. ", then));
}

/** An order from this screen that has no acquisition. A cause that passes is told only while it lasts. */
export function pendingPanel({ sampleId, message, passing, question }, readiness) {
  if (!message) return panel("busy", sampleId, "STARTING");
  if (question) return panel("paused", sampleId, "CHECK THE BAG", advice(message), advice("Read another id or mend the details, or press Enter to scan it anyway."));
  const retry = nextStep(readiness, "Put the sample under the probe and press Enter.");
  return panel("refused", sampleId, "NOT SCANNED", passing ? retry : advice(message));
}

export function acquisitionPanel(acquisition, cutoffPct, readiness) {
  const { state, sample_id, sample, done, total, message } = acquisition;
  const named = [el("b", sample_id), sample && place(sample) && el("span.place", place(sample))];
  const progress = el("progress", { value: done, max: total, "aria-label": "Repeats so far" });
  const count = advice(`${done} of ${total} ${readiness.watching ? "files have arrived" : "repeats"}. `, message);
  const retry = nextStep(readiness, "Press Enter to scan it again.");
  switch (state) {
    case "done": {
      const shown = verdict(acquisition.measurement, cutoffPct);
      if (message) shown.append(advice(message));
      return shown;
    }
    case "scanning":
      return panel("busy", named, "SCANNING", count, progress);
    case "paused":
      return panel("paused", named, "PAUSED", count, progress);
    case "saving":
      return panel("busy", named, "SAVING", advice(message), progress);
    case "cancelled":
      return panel("refused", named, message ? "PUT ASIDE" : "CANCELLED", advice(message ?? "There is no result."), retry);
    default:
      return panel("refused", named, "SCAN FAILED", message !== readiness.obstacle && advice(message), retry);
  }
}
