// The audit trail's entries, as a table.
import { pageAddress } from "./api.js";
import { el, table } from "./dom.js";
import { sentence, when } from "./words.js";

const MOST_CHARACTERS = 200;

function shown(value) {
  if (value === null) return "none";
  const parts = (each) => Object.entries(each).map(([name, inner]) => `${name} ${shown(inner)}`);
  const text = typeof value !== "object" ? String(value) : (Array.isArray(value) ? value : parts(value)).join(", ");
  return text.length > MOST_CHARACTERS ? `${text.slice(0, MOST_CHARACTERS)}…` : text || "none";
}

function details({ detail: { before, after, ...rest } }) {
  const changes = Object.keys(after ?? {}).map((name) => {
    const values = before?.[name] === after[name] ? [after[name]] : [before?.[name] ?? null, after[name]];
    return `${sentence(name)}: ${values.map(shown).join(" → ")}`;
  });
  const others = Object.entries(rest).map(([name, value]) => `${sentence(name)}: ${shown(value)}`);
  return [...changes, ...others].join(" · ");
}

function action(event) {
  const words = el("b", sentence(event.action));
  if (event.action.startsWith("measurement_")) return el("a", { href: `/measurements/${event.subject}` }, words);
  return event.detail.model ? el("a", { href: pageAddress(`/admin/models/${event.detail.model}`) }, words) : words;
}

export const eventTable = (events) =>
  table(
    [
      { title: "Change", cell: (event) => el("span.whole", action(event)) },
      { title: "When", cell: (event) => when(event.at) },
      { title: "By", labelled: true, cell: (event) => el("span.whole", event.actor) },
      { title: "Details", cell: details },
    ],
    events,
  );
