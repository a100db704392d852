// The strip that shows the instrument and the white reference's countdown.
import { $, setText } from "../dom.js";
import { signed } from "../words.js";

const ENDING_S = 60;

function secondsLeft(instrument, settings) {
  return instrument.reference_age_s === null ? null : settings.max_reference_age_s - instrument.reference_age_s;
}

export const lacksReference = (instrument, settings) =>
  instrument.needs_reference && !(secondsLeft(instrument, settings) > 0);

function countdown(instrument, leftS) {
  if (!instrument.needs_reference) return "In each file";
  if (leftS === null) return "None yet";
  if (leftS <= 0) return "Expired";
  return `${Math.floor(leftS / 60)}:${String(Math.floor(leftS % 60)).padStart(2, "0")} left`;
}

export function showStation(instrument, settings) {
  const { connected, needs_reference, reference_drift_pct } = instrument;
  const [leftS, lacking] = [secondsLeft(instrument, settings), lacksReference(instrument, settings)];
  const watching = instrument.kind === "folder";
  setText($("#connection"), connected ? (watching ? "Watching a folder" : "Connected") : "Not connected");
  $("#connection").classList.toggle("lacking", !connected);
  setText($("#instrument"), instrument.name);
  $("#simulator").hidden = !instrument.simulated;

  setText($("#countdown"), countdown(instrument, leftS));
  setText($("#drift"), reference_drift_pct === null ? "" : `drift ${signed(reference_drift_pct)}`);
  $("#life").value = lacking ? 0 : leftS / settings.max_reference_age_s;
  $("#reference").classList.toggle("lacking", lacking);
  $("#reference").classList.toggle("ending", leftS < ENDING_S);
  $("#take-reference").classList.toggle("primary", lacking);
  $("#life").hidden = $("#take-reference").hidden = !needs_reference;
  $("#repeats").hidden = !watching;
}

export function showStationUnknown() {
  setText($("#connection"), "Unknown");
  setText($("#countdown"), "Unknown");
  $("#life").value = 0;
}
