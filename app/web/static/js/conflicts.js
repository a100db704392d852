// What merges decided by rule, and the buttons that settle each.
import { get, send } from "./api.js";
import { $, el, put, setText, table } from "./dom.js";
import { act } from "./forms.js";
import { when } from "./words.js";

const section = $("#conflicts");

function about({ subject, campaign, message, measurement_id }, linked) {
  const name = el("b", subject);
  const title = linked && measurement_id ? el("a", { href: `/measurements/${measurement_id}` }, name) : name;
  return [title, campaign && ` in ${campaign}`, el("p.quiet", message)];
}

function choices(conflict) {
  const button = (words, settlement) => {
    const made = el("button", { "aria-label": `${words}: ${conflict.subject}` }, el("span.number", words));
    made.addEventListener("click", () =>
      act(section, async () => {
        const body = settlement();
        if (!body) return null;
        await send("POST", `/admin/conflicts/${conflict.id}/settle`, body).finally(showConflicts);
        return `Settled: ${conflict.subject}.`;
      }),
    );
    return made;
  };
  const renamed = () => {
    const sample_id = prompt(`A new id for the second sample (${conflict.other})`)?.trim();
    return sample_id && { choice: "other", sample_id };
  };
  const keep = () => ({ choice: "kept" });
  return conflict.kind === "shared_id"
    ? el("span.row", button("Leave both", keep), button("New id", renamed))
    : el("span.row", button("Keep", keep), button("Use other", () => ({ choice: "other" })));
}

const columns = (linked) => [
  { title: "What", cell: (each) => about(each, linked) },
  { title: "Kept", labelled: true, cell: (each) => each.kept },
  { title: "Other", labelled: true, cell: (each) => each.other },
];

/** For a preview, whose conflicts are not stored. */
export const conflictTable = (conflicts) => table(columns(false), conflicts);

export async function showConflicts() {
  const [open, settled] = await Promise.all([false, true].map((settled) => get("/admin/conflicts", { settled })));
  setText($("h2", section), open.open ? `Conflicts to settle: ${open.open.toLocaleString("en")}` : "Conflicts");
  const more = open.open > open.items.length && el("p.quiet", "More appear as these are settled.");
  const list = table([...columns(true), { title: "Settle", cell: choices }], open.items);
  put($("#open"), list ?? el("p.quiet", "There are none to settle."), more);
  const chosen = { title: "Chosen", cell: (each) => [`${each.choice === "kept" ? "Kept" : "Other"}, by ${each.settled_by}, `, when(each.settled_at)] };
  put($("#settled div"), table([...columns(true), chosen], settled.items));
  $("#settled").hidden = !settled.items.length;
}
