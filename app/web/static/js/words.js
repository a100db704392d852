// How results, numbers and times read on every page.
import { el } from "./dom.js";

/** By decision, label or status: the word, and the tone that the styles give it. */
const ANSWERS = {
  ore: ["ORE", "ore"],
  waste: ["WASTE", "waste"],
  send_to_lab: ["SEND TO LAB", "lab"],
  ok: ["NO CUT-OFF", "plain"],
  uncalibrated: ["UNCALIBRATED", "plain"],
  out_of_domain: ["OUT OF DOMAIN", "refused"],
  stale_reference: ["STALE REFERENCE", "refused"],
  bad_scan: ["BAD SCAN", "refused"],
  check: ["CHECK", "plain"],
  voided: ["VOIDED", "refused"],
};

export const isOutdated = (each) => each.by_active_model === false && !each.void_reason;
/** A label of the campaign's own stands for itself. */
export const wordsFor = (answer) => ANSWERS[answer] ?? [answer.toUpperCase(), "label"];
export const answerTag = (answer) => el(`span.tag.${wordsFor(answer)[1]}`, wordsFor(answer)[0]);
export const simulatedTag = () => el("span.tag.simulated", "SIMULATED");

/** Low grades get a third decimal, so that they don't all read 0.00. */
export const grade = (pct) => pct.toFixed(pct > 0 && pct < 0.1 ? 3 : 2);
export const interval = (result) => `${grade(result.low_pct)} to ${grade(result.high_pct)}`;
export const assay = (pct, qualifier) => (pct === null ? "" : `${qualifier ?? ""}${Number(pct.toPrecision(6))}%`);
export const signed = (pct) => `${pct < 0 ? "−" : "+"}${Math.abs(pct).toFixed(1)}%`;
export const chanceOfLabel = (result) => `${Math.min(Math.round(100 * result.probability), 99)}%`;
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
export const sentence = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");

export function place({ hole, from_m, to_m }) {
  const depth = (from_m ?? to_m) === null ? "" : `${from_m ?? "?"}–${to_m ?? "?"} m`;
  return [hole, depth].filter(Boolean).join(", ");
}

/** In the device's own time zone. Today's date is left out. */
export function when(stamp) {
  const date = new Date(stamp);
  const dateStyle = date.toDateString() === new Date().toDateString() ? undefined : "medium";
  return el("time", { datetime: stamp }, date.toLocaleString(undefined, { dateStyle, timeStyle: "short" }));
}
