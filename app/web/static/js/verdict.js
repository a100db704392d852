// The large answer. It always names the sample that it is about.
import { pageAddress } from "./api.js";
import { el } from "./dom.js";
import { mineralLines } from "./minerals.js";
import { assay, chanceOfLabel, grade, interval, isOutdated, place, sentence, simulatedTag, when, wordsFor } from "./words.js";

export function panel(tone, sample, word, ...rest) {
  const named = typeof sample === "string" ? el("b", sample) : sample;
  return el(`div.verdict.${tone}`, named && el("p.sample", named), el("p.word", word), rest);
}

export const advice = (...words) => el("p.advice", words);

export function verdict(measurement, cutoffPct) {
  const shown = answerPanel(measurement, cutoffPct);
  const { model, model_name, status, reason, message } = measurement.result;
  if (measurement.shared_id) {
    shown.append(advice(el("b", "Id used twice: "), "another sample has it, with another hole, depth or purpose. Correct one of them."));
  }
  if (status === "ok" && reason) shown.append(advice(el("b", `${sentence(reason)}: `), message));
  if (isOutdated(measurement)) shown.append(advice(el("b", "Not by the active model: "), "re-score to bring it up to date."));
  shown.append(...mineralLines(measurement));
  if (model) shown.append(el("p.model", `Model: ${model_name}`));
  return shown;
}

function answerPanel(measurement, cutoffPct) {
  const { answer, result, purpose, void_reason } = measurement;
  const sample = [
    el("b", measurement.sample_id),
    place(measurement) && el("span.place", place(measurement)),
    when(measurement.created_at),
    purpose !== "sample" && el("span.tag", sentence(purpose)),
    measurement.simulated && simulatedTag(),
  ];
  const [word, tone] = wordsFor(answer);
  if (result.decided_by === "assay") {
    const lab = el("p.figure", el("b", `${assay(measurement.lab_copper_pct, measurement.lab_qualifier)} Cu`), " by assay");
    return panel(tone, sample, word, lab, advice(modelsCall(result)));
  }
  if (void_reason || result.status !== "ok") return panel(tone, sample, word, advice(void_reason ?? result.message));
  if (result.label) {
    return panel(tone, sample, word, el("p.figure", el("b", chanceOfLabel(result)), ` probability of ${result.label}`));
  }
  const [figure, range] = [`${grade(result.copper_pct)}% Cu`, `90% interval ${interval(result)}`];
  const figures = el("p.figure", el("b", figure), " ", range);
  if (answer === "check") return panel(tone, sample, word, figures);
  if (!result.decision) {
    const settings = el("a", { href: pageAddress("/admin/settings") }, "Set the cut-off in Settings");
    return panel(tone, sample, figure, el("p.figure", range), advice("No cut-off, so no decision. ", settings, "."));
  }
  return panel(tone, sample, word, figures, cutoffPct !== null && gauge(result, cutoffPct));
}

function modelsCall(result) {
  const said = `The model said ${wordsFor(result.model_decision ?? result.status)[0]}`;
  return result.status === "ok" ? `${said}: ${grade(result.copper_pct)}% Cu (${interval(result)}).` : "No model has graded this scan.";
}

/** The interval as a bar, beside a tick for the cut-off. */
function gauge({ low_pct, high_pct }, cutoffPct) {
  const [least, most] = [Math.min(low_pct, cutoffPct), Math.max(high_pct, cutoffPct)];
  const across = (pct) => 18 + (64 * (pct - least)) / (most - least || 1);
  const [bar, tick] = [el("span.interval"), el("span.cutoff", `cut-off ${cutoffPct}%`)];
  bar.style.left = `${across(low_pct)}%`;
  bar.style.width = `${across(high_pct) - across(low_pct)}%`;
  tick.style.left = `${across(cutoffPct)}%`;
  return el("div.gauge", bar, tick);
}
