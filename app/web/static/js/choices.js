// Asking which of several readings of a file is meant.
import { el, put } from "./dom.js";
import { sentence } from "./words.js";

/** If `error` is such a question, lists its choices in `box`, and calls `answer({option: choice})` on a pick. */
export function askIfUnsure(box, error, answer) {
  if (error.code !== "choice_needed") return put(box) && false;
  const choices = error.choices.map((choice) => el("option", { value: choice }, choice));
  const list = el("select", el("option", { value: "" }, "Choose…"), choices);
  list.addEventListener("change", (event) => {
    event.stopPropagation();
    if (!list.value) return;
    put(box);
    answer({ [error.option]: list.value });
  });
  put(box, el("p.notice.warning", error.message.replace(/ Give the [^.]*, one of: .*$/s, "")), el("label", sentence(error.option), list));
  return true;
}
