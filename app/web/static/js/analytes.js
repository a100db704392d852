// A measurement's results for targets other than copper.
import { STORED } from "./columns.js";
import { el, table } from "./dom.js";
import { answerTag } from "./words.js";

function estimate({ status, message, value_pct, low_pct, high_pct }) {
  if (status !== "ok") return [answerTag(status), " ", message];
  const [scale, unit] = high_pct < 0.1 ? [10_000, " ppm"] : [1, "%"];
  const [value, low, high] = [value_pct, low_pct, high_pct].map((pct) => Number((pct * scale).toPrecision(3)));
  return [el("b", `${value}${unit}`), ` (90% interval ${low} to ${high})`];
}

/** Pairs for a list of facts. */
export const targetFacts = ({ analytes, confirmed_label }) => [
  ...Object.entries(analytes).map(([symbol, result]) => [`${symbol}, predicted`, [estimate(result), " ", el("small", result.model_name)]]),
  ["Confirmed label", confirmed_label],
];

const HISTORY = [
  { title: "Other analytes", cell: (past) => [`${past.target} `, estimate(past.result), past.on_show && [" ", el("b", "On show")]] },
  { title: "Model", labelled: true, cell: (past) => past.result.model_name },
  { title: "Revision", labelled: true, cell: (past) => String(past.revision) },
  STORED,
];

export const isOfAnalyte = (past) => "value_pct" in past.result;
export const analyteHistory = (results) => table(HISTORY, results.filter(isOfAnalyte));
