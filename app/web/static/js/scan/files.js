// A watched folder's files that nobody asked for, and those that can't be read.
import { $, el, setText } from "../dom.js";
import { counted } from "../words.js";
import { update } from "./drawing.js";

export const tickedFiles = () => [...$("#unasked").querySelectorAll(":checked")].map((box) => box.value);

/** `recipient` is the sample that is under way, or else the id in the form. */
export function showFiles(files, recipient) {
  $("#files").hidden = !files?.unasked_count && !files?.broken_count;
  if (!files) return;
  const { unasked, unasked_count, broken, broken_count } = files;
  update($("#broken"), [broken, broken_count], () => [
    broken_count > broken.length && el("p", `The newest ${broken.length} of ${counted(broken_count, "broken file")}:`),
    broken.map(({ id, cause }) => el("p.notice.error.row", el("span", cause), el("button", { value: id }, "Dismiss"))),
    broken.length > 0 && el("p.quiet", "Save a broken file again and it can be given to a sample, or take it out of the folder."),
  ]);
  const some = unasked_count > unasked.length ? ` These are the newest ${unasked.length}.` : "";
  const words = `No sample asked for ${counted(unasked_count, "file")}. Each is stored alone under its own name, until you give it to a sample.${some}`;
  setText($("#unasked-words"), unasked_count ? words : "");
  update($("#unasked"), unasked, () => {
    const ticked = tickedFiles();
    const box = (id) => el("input", { type: "checkbox", value: id, ...(ticked.includes(id) && { checked: "" }) });
    return unasked.map(({ id, name }) => el("label.tick", box(id), name));
  });
  $("#give").hidden = $("#dismiss").hidden = !unasked_count;
  setText($("#dismiss"), tickedFiles().length ? "Dismiss the ticked files" : "Dismiss all");
  setText($("#give"), `Give the ticked files to ${recipient || "the id above"}`);
}
