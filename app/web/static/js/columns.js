// The columns from which tables of measurements are made.
import { isSimulated } from "./api.js";
import { el } from "./dom.js";
import { answerTag, assay, chanceOfLabel, grade, interval, isOutdated, place, sentence, simulatedTag, when } from "./words.js";

export const sampleLink = (id, sampleId) => el("a", { href: `/measurements/${id}` }, sampleId);

export const sampleCell = (each, ...before) =>
  el(
    "span.listed",
    before,
    sampleLink(each.id, each.sample_id),
    each.purpose !== "sample" && el("small", sentence(each.purpose)),
    each.shared_id && el("span.tag.refused", "ID USED TWICE"),
    each.simulated && !isSimulated && simulatedTag(), // A simulated campaign's whole page is marked.
  );

export const SAMPLE = { title: "Sample", cell: (each) => sampleCell(each) };
export const RESULT = {
  title: "Result",
  cell: (each) => [
    answerTag(each.answer),
    each.result.decided_by === "assay" && [" ", el("small", "by assay")],
    each.result.status === "ok" && each.result.reason && [" ", el("small", sentence(each.result.reason))],
    isOutdated(each) && [" ", el("small", "Not by the active model")],
  ],
};
export const GRADE = {
  title: "% Cu (90% interval)",
  number: true,
  cell({ result }) {
    if (result.status !== "ok") return "";
    if (result.label) return el("small", `${chanceOfLabel(result)} probability of ${result.label}`);
    return [el("b", grade(result.copper_pct)), " ", el("small", `(${interval(result)})`)];
  },
};
export const LAB = { title: "Lab", number: true, labelled: true, cell: (each) => assay(each.lab_copper_pct, each.lab_qualifier) };
export const PLACE = { title: "Hole and depth", cell: place };
export const STORED = { title: "Stored", cell: (each) => when(each.created_at) };
