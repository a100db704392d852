// The Scan screen's form, which a keyboard or a barcode scanner can run alone.
// Only what a person typed is sent. The server works out the rest from the id, and the form shows it.
import { campaign, send } from "../api.js";
import { $, el, put, setText } from "../dom.js";
import { debounced, valueOf } from "../forms.js";
import { counted, place, sentence } from "../words.js";
import { isCharacter, onBarcode } from "./scanner.js";

export const form = $("#order");
const { sample_id: id, purpose, standard, blank, repeats, condition } = form.elements;
const PLACE = ["hole", "from_m", "to_m"];
const DETAILS = [...PLACE, "latitude", "longitude", "notes", "qc_of"];
const REMEMBERED = `scan ${campaign}`;
const ABANDONED_MS = 1000;

const typed = new Set(); // The details that a person has typed for the next bag.
let refused = null; // An id that was not scanned, and the names of the fields given for it: {id, given}.
let source = "offer"; // Of the id: offer, check, kept after a refusal, or typed.
let prompt = {};
let busy = false;
let lookUps = 0;

export const sampleId = () => id.value.trim();
const field = (name) => form.elements[name];
const isTyping = () => document.activeElement.matches("textarea, input:not([type=radio], [type=checkbox])");

/** Selected, so that whatever is typed or scanned next replaces it. */
export function focusId() {
  id.focus({ preventScroll: true });
  id.select();
}

export function returnFocus() {
  if (!isTyping()) focusId();
}

function setId(text, from) {
  source = from;
  if (id.value !== text) {
    id.value = text;
    if (document.activeElement === id) id.select();
  }
  lookUp();
}

/** Throws if a number is mistyped. */
export function order() {
  const chosen = purpose.value !== "sample" && { purpose: purpose.value };
  return {
    campaign,
    guided: true,
    sample_id: sampleId(),
    offered: source === "offer",
    repeats: (!$("#repeats").hidden && repeats.valueAsNumber) || null,
    condition: valueOf(condition),
    ...Object.fromEntries([...typed].map((name) => [name, valueOf(field(name))])),
    ...chosen,
    ...(purpose.value === "standard" && standard.value && { qc_of: standard.value }),
  };
}

function forget(names) {
  for (const name of names) {
    typed.delete(name);
    field(name).value = "";
  }
  remember();
}

/** Empties the form at once, since whatever is typed from now on is the next bag's. */
export function handOver() {
  const [text, chosen, which] = [sampleId(), purpose.value, standard.value];
  const details = [...typed].map((name) => [name, field(name).value]);
  const putBack = (names) => {
    for (const [name, value] of details.filter(([name]) => names.includes(name) && !typed.has(name))) {
      field(name).value = value;
      typed.add(name);
    }
    remember();
  };
  refused = null;
  forget(DETAILS);
  showPurpose("sample");
  standard.selectedIndex = 0;
  setId("", "offer");
  focusId();
  return {
    wasACheck: () => putBack(PLACE),
    wasRefused() {
      if (source !== "offer" || typed.size) return;
      putBack(DETAILS);
      showPurpose(chosen);
      standard.value = which;
      keep(text);
    },
  };
}

/** An id that was not scanned stays, with what was given for it, until another is read. */
export function keep(text = sampleId()) {
  refused = { id: text, given: new Set([...typed, "purpose"]) };
  setId(text, "kept");
  if (!isTyping() || document.activeElement === id) focusId();
}

export function release() {
  dropRefused();
  setId("", "offer");
}

function dropRefused() {
  if (!refused) return;
  if (refused.given.delete("purpose")) showPurpose("sample");
  forget([...refused.given].filter((name) => name !== "hole"));
  refused = null;
}

/** Never over an id that someone has typed or chosen. */
export function showPrompt(latest, isBusy) {
  [prompt, busy] = [latest, isBusy];
  const due = prompt.check_due;
  $("#check-due").hidden = !due;
  setText($("#check-due b"), due && `A ${due} is due.`);
  setText($("#check-due button"), due && `Scan a ${due} next`);
  $("#check-due button").value = due;
  if (source === "offer") setId((!busy && prompt.next_sample_id) || "", "offer");
  else lookUp();
}

function showBag(bag) {
  const sample = bag?.sample ?? {};
  for (const name of DETAILS) {
    const shown = String(sample[name] ?? "");
    if (typed.has(name) || field(name).value === shown) continue;
    field(name).value = shown;
    if (document.activeElement === field(name)) field(name).select();
  }
  const origin = bag?.registered ? "from the register" : bag?.follows && `follows on from ${bag.follows}`;
  const check = sample.purpose && sample.purpose !== "sample" && [sentence(sample.purpose), sample.qc_of].filter(Boolean).join(": ");
  put($("#bag"), check && el("span.tag", check), bag && el("b", place(sample)), origin && el("span.quiet", origin), sample.notes && el("span", sample.notes));
  // Checks and rescans reuse their ids.
  const again = bag?.scans && sample.purpose === "sample" && !condition.value.trim();
  setText($("#repeated"), bag?.question ?? (again ? `${sample.sample_id} already has ${counted(bag.scans, "measurement")}. Scanning it adds another.` : ""));
}

const ask = debounced(async () => {
  const own = lookUps;
  try {
    const bag = sampleId() && !busy ? await send("POST", "/instrument/bag", order()) : null;
    if (own === lookUps) showBag(bag);
  } catch {
    if (own === lookUps) showBag(null); // Pressing Scan says what is wrong.
  }
}, 120);

function lookUp() {
  lookUps++;
  ask();
}

function showPurpose(chosen = purpose.value) {
  purpose.value = chosen;
  $("#which-standard").hidden = chosen !== "standard" || !standard.length;
  $("#original").hidden = chosen !== "duplicate";
  if (chosen !== "duplicate") forget(["qc_of"]);
}

/** A check never takes the id on offer, which is the next bag's. */
function choosePurpose(chosen) {
  showPurpose(chosen);
  refused?.given.delete("purpose");
  if (source === "typed") return lookUp();
  const ids = { sample: prompt.next_sample_id, standard: standard.value, blank: blank.value, duplicate: prompt.last_sample_id };
  setId(ids[chosen] ?? "", chosen === "sample" ? "offer" : "check");
}

/** The hole and the repeats outlast Back, a reload and signing in again. */
function remember() {
  const hole = typed.has("hole") ? field("hole").value : undefined;
  localStorage.setItem(REMEMBERED, JSON.stringify({ repeats: repeats.value, hole }));
}

function recall() {
  const kept = JSON.parse(localStorage.getItem(REMEMBERED)) ?? {};
  repeats.value = kept.repeats ?? "";
  if (kept.hole === undefined) return;
  field("hole").value = kept.hole;
  typed.add("hole");
}

form.addEventListener("input", ({ target }) => {
  if (target === id) source = "typed";
  if (DETAILS.includes(target.name)) typed.add(target.name);
  refused?.given.delete(target.name);
  if (target === standard && source === "check") setId(standard.value, "check");
  setText($("#rescanning"), condition.value.trim() && `Rescan: ${condition.value.trim()}`);
  remember();
  lookUp();
});
form.addEventListener("submit", () => refused?.id !== sampleId() && dropRefused());
// A suggestion is replaced by typing, never added to.
form.addEventListener("focusin", ({ target }) => (target === id || (DETAILS.includes(target.name) && !typed.has(target.name))) && target.select());
for (const radio of purpose) {
  radio.addEventListener("click", ({ detail }) => {
    choosePurpose(radio.value);
    if (detail) focusId(); // A click made by the arrow keys has none, and must leave the focus among the choices.
  });
}
$("#check-due button").addEventListener("click", ({ target }) => {
  choosePurpose(target.value);
  focusId();
});

document.addEventListener("keydown", (event) => {
  if (isCharacter(event)) {
    if (event.key !== " " && !isTyping()) focusId();
  } else if (event.key === "Enter" && event.target !== id && event.target.matches("#order input")) {
    // Only Enter on an id starts a scan, so a slow scanner's code in another field stores nothing.
    event.preventDefault();
    focusId();
  }
});
/** Returns what takes the keys that follow out of their field again, and makes them the id. */
function beforeKeys(pauseMs) {
  const [landed, inText] = [document.activeElement, isTyping()];
  const [value, wasTyped, wasRefused] = [landed.value, typed.has(landed.name), refused?.given.has(landed.name)];
  const goesOn = landed === id && source === "typed" && pauseMs < ABANDONED_MS;
  return (code) => {
    if (inText && landed !== id) {
      landed.value = value;
      landed.dispatchEvent(new Event("input", { bubbles: true }));
      if (!wasTyped) typed.delete(landed.name);
      if (wasRefused) refused?.given.add(landed.name);
      remember();
    }
    if (!goesOn) id.value = code;
    source = "typed";
    form.requestSubmit();
  };
}
onBarcode(beforeKeys);
recall();
