// Building elements. Data only ever becomes text nodes and attribute values.

export const $ = (selector, within = document) => within.querySelector(selector);

export const ROWS_SHOWN = 200; // Of a list that is only for checking.

const isShown = (child) => ![null, undefined, false, ""].includes(child);

export function put(parent, ...children) {
  parent.replaceChildren(...children.flat(Infinity).filter(isShown));
  return parent;
}

/** el("a.button", {href}, "Open"). The attributes may be left out. */
export function el(spec, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return put(element, children);
}

/** Leaves unchanged text alone, or a screen reader would read it out at every poll. */
export function setText(element, text) {
  if (element.textContent !== (text ?? "")) element.textContent = text;
}

/** Each column is {title, cell(row)}, and may be `number`, or `labelled` when folded on a phone. */
export function table(columns, rows, { folding = true } = {}) {
  if (!rows.length) return null;
  const kind = (column) => (column.number ? ".number" : "");
  const cell = (column, row) =>
    el(`td${kind(column)}`, column.labelled ? { "data-label": column.title } : {}, column.cell(row));
  return el(
    folding ? "table.folding" : "table",
    el("thead", el("tr", columns.map((column) => el(`th${kind(column)}`, column.title)))),
    el("tbody", rows.map((row) => el("tr", columns.map((column) => cell(column, row))))),
  );
}

/** A table of the first of `rows`, folded under their name and number. */
export function foldedTable(name, rows, columns, open = true) {
  const shown = rows.length > ROWS_SHOWN ? `first ${ROWS_SHOWN} of ${rows.length}` : rows.length;
  const first = table(columns, rows.slice(0, ROWS_SHOWN));
  return first && el("details", open ? { open: "" } : {}, el("summary", `${name} (${shown})`), first);
}

export const stats = (figures) =>
  Object.entries(figures).map(([name, value]) => el("div", el("dt", name), el("dd", value.toLocaleString("en"))));

export const facts = (pairs) =>
  pairs.filter(([, value]) => isShown(value)).map(([name, value]) => [el("dt", name), el("dd", value)]);
