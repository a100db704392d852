// Reading forms, and showing what came of an action.
import { $, setText } from "./dom.js";

/** Takes a decimal point or comma, but not 1,200, which could mean either of two numbers. */
export function toNumber(text, what) {
  const typed = text.trim().replace("−", "-");
  if (/^-?[1-9]\d{0,2},\d{3}$/.test(typed)) {
    throw new Error(`${what}: write ${typed.replace(",", "")} or ${typed.replace(",", ".")}, whichever you mean.`);
  }
  if (!/^[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?$/i.test(typed)) throw new Error(`${what}: “${text}” is not a number.`);
  return Number(typed.replace(",", "."));
}

const labelOf = (field) => field?.labels?.[0]?.firstChild.data?.trim();

/** An empty field is null. Throws if a number is mistyped. */
export function valueOf(field) {
  const text = field.value.trim();
  if (field.type === "checkbox") return field.checked;
  if (!text) return null;
  if (field.type === "number") return field.valueAsNumber;
  return "number" in field.dataset ? toNumber(text, labelOf(field)) : text;
}

/** The named, enabled fields. */
export function values(form) {
  const found = {};
  for (const field of form.elements) {
    if (!field.name || field.disabled || (field.type === "radio" && !field.checked)) continue;
    found[field.name] = valueOf(field);
  }
  return found;
}

export function fill(form, given) {
  for (const [name, value] of Object.entries(given)) {
    const field = form.elements.namedItem(name);
    if (field) field.value = value ?? "";
  }
}

export function say(outcome, text, isError = false) {
  outcome.classList.toggle("error", isError);
  setText(outcome, text);
}

/** A refusal, with each field at fault called what the form calls it. */
export function explain(error, form) {
  const called = (name) => labelOf(form?.elements.namedItem(name)) ?? name.replaceAll("_", " ");
  const told = (error.faults ?? []).map(({ field, message }) => (field ? `${called(field)}: ${message}` : message));
  return told.join("; ") || error.message;
}

const latestActions = new WeakMap();

/** Shows in `outcome` the text that `action` returns, or why it failed. An action that has nothing to say leaves a later one's words. */
export async function attempt(outcome, action) {
  latestActions.set(outcome, action);
  try {
    const result = await action();
    if (typeof result === "string") say(outcome, result);
    else if (latestActions.get(outcome) === action) say(outcome, "");
  } catch (error) {
    say(outcome, explain(error, outcome.closest("form")), true);
    outcome.scrollIntoView({ block: "nearest" });
  }
}

/** One action at a time in a form or section, so that a double press does nothing twice. */
export async function act(part, action) {
  if (part.ariaBusy === "true") return;
  part.ariaBusy = "true";
  const outcome = $(".outcome", part);
  say(outcome, "");
  await attempt(outcome, action);
  part.ariaBusy = "false";
}

export function onSubmit(form, action) {
  // "Saved" is no longer true once something else is typed. An error stays, to be read while mending.
  form?.addEventListener("input", () => $(".outcome:not(.error)", form)?.replaceChildren());
  form?.addEventListener("submit", (event) => {
    event.preventDefault();
    act(form, () => action(values(form)));
  });
}

export function onPress(button, action) {
  button?.addEventListener("click", () => act(button.closest("section"), action));
}

/** The input is emptied, so that the same file can be chosen again once it is mended. */
export function onFiles(input, action) {
  input.addEventListener("change", () => {
    const files = [...input.files];
    input.value = "";
    if (files.length) action(files);
  });
}

export function debounced(action, ms = 200) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, ms);
  };
}
