// How minerals read on every page.
import { el } from "./dom.js";
import { sentence } from "./words.js";

export const percent = (share) => `${Math.round(100 * share)}%`;

function namedMinerals({ status, mineral_1, share_1, mineral_2, share_2 }) {
  if (status !== "ok") return sentence(status);
  return sentence(mineral_1) + (mineral_2 ? ` ${percent(share_1)}, ${mineral_2} ${percent(share_2)}` : "");
}

export const MINERALS = {
  title: "Minerals (share of signal)",
  cell: ({ minerals }) =>
    minerals && [
      minerals.status === "ok" ? namedMinerals(minerals) : el("small", namedMinerals(minerals)),
      minerals.iron_oxide && [" ", el("small", `+ ${minerals.iron_oxide}`)],
    ],
};

/** For the verdict. A bad scan's own advice says enough. */
export function mineralLines({ minerals, result, void_reason }) {
  if (!minerals || void_reason || result.status === "bad_scan") return [];
  const oxide = minerals.iron_oxide && `, with ${minerals.iron_oxide}`;
  const caveat = `${minerals.mineral_2 ? "Shares are of the signal, not by weight. " : ""}Sulphides can’t be seen.`;
  return [el("p.advice.minerals", "Minerals: ", el("b", namedMinerals(minerals)), oxide), el("p.model", caveat)];
}
