// What an import made or would make, and the choice of repeats that decides it.
import { ROWS_SHOWN, el, stats, table } from "../dom.js";
import { answerTag, counted, place } from "../words.js";

const COUNTS = ["imported", "duplicates", "samples", "measurements", "unfit", "filled_in"];
const LISTS = ["failed", "made", "passed_over", "notes"];

const FAILURES = [
  { title: "Failed file", cell: ({ file }) => el("b", file) },
  { title: "Cause", cell: ({ file, error }) => error.replace(`${file}: `, "").replace(/^./, (letter) => letter.toUpperCase()) },
];
const SAMPLES = [
  { title: "Sample", cell: (each) => el("b", each.sample_id) },
  { title: "Repeats", number: true, labelled: true, cell: (each) => String(each.repeats) },
  { title: "Hole and depth", cell: place },
  { title: "File", cell: (each) => [each.file, each.replaces && el("small", " in place of a stored measurement")] },
  { title: "Fault", cell: (each) => each.message && [answerTag(each.status), " ", each.message] },
];
const REMARKS = [
  { title: "File", cell: ({ file }) => file },
  { title: "Note", cell: ({ message }) => message },
];

export function groupingOf({ grouping, repeats }) {
  if (grouping === "count" && !repeats) throw new Error("Give the number of files for each sample.");
  return { group_by: grouping === "name" ? "name" : null, repeats: grouping === "count" ? repeats : null };
}

/** One report of several uploads. A part may leave out what it has none of. */
export function together(parts) {
  const counts = COUNTS.map((name) => [name, parts.reduce((sum, part) => sum + (part[name] ?? 0), 0)]);
  const whole = Object.fromEntries([...counts, ...LISTS.map((name) => [name, parts.flatMap((part) => part[name] ?? [])])]);
  // A sample may have measurements in two uploads.
  if (whole.made.length === whole.measurements) whole.samples = new Set(whole.made.map((each) => each.sample_id)).size;
  return whole;
}

function listing(kind, columns, rows, total = rows.length) {
  const more = total > ROWS_SHOWN && el("p.quiet", `The first ${ROWS_SHOWN} of ${total.toLocaleString("en")} are shown.`);
  return rows.length > 0 && el(`div.scrolling.${kind}`, { tabindex: 0 }, table(columns, rows.slice(0, ROWS_SHOWN)), more);
}

export function findings(report, isPreview) {
  const { made, passed_over: passedOver } = report;
  const figures = {
    Samples: report.samples,
    [isPreview ? "Scans or rows to store" : "Scans or rows stored"]: report.imported,
    "Already stored": report.duplicates,
    Failed: report.failed.length,
    ...(report.unfit && { "Unfit to grade": report.unfit }),
    ...(report.filled_in && { "Known samples given details": report.filled_in }),
  };
  const unfitFirst = [...made.filter((each) => each.message), ...made.filter((each) => !each.message)];
  return [
    el("dl.stats", stats(figures)),
    listing("failures", FAILURES, report.failed),
    listing("samples", SAMPLES, unfitFirst, report.measurements),
    listing("notes", REMARKS, report.notes),
    passedOver.length > 0 &&
      el("details", el("summary", `${counted(passedOver.length, "item")} passed over`), listing("notes", REMARKS, passedOver)),
  ];
}
