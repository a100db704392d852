// What the Scan screen shows of its campaign: warnings, the tray and the latest scans.
import { address, campaign, campaignPath, get } from "../api.js";
import { GRADE, PLACE, RESULT, SAMPLE } from "../columns.js";
import { $, el, setText, table } from "../dom.js";
import { counted, place, sentence } from "../words.js";
import { isActive } from "./answer.js";
import { update } from "./drawing.js";

const RECENT = 5;

/** The campaign, with what to know before the next scan as its `prompt`. */
export async function learnCampaign() {
  const [found, prompt, recent] = await Promise.all([
    get(campaignPath),
    get(`${campaignPath}/next`),
    get("/measurements", { campaign, kind: "spectrum", limit: RECENT }),
  ]);
  update($("#recent"), recent.items, () => table([SAMPLE, PLACE, RESULT, GRADE], recent.items));
  $("#nothing-yet").hidden = recent.total > 0;
  // Counting a large register takes a moment, which the next id must not wait for. Polling tells of a failure.
  get(`${campaignPath}/register`).then(showTray, () => {});
  return { ...found, prompt, at: performance.now() };
}

function showTray({ registered, left, upcoming }) {
  $("#tray").hidden = !registered;
  setText($("#left"), `${left.toLocaleString("en")} of ${counted(registered, "bag")}`);
  update($("#upcoming"), upcoming, () =>
    upcoming.map((bag) => el("li", el("b", bag.name), el("small", bag.purpose === "sample" ? place(bag) : sentence(bag.purpose)))),
  );
}

/** Why no scan can start in this campaign, and the campaign in which one could. */
export function obstacleOf({ acquisition, connected, problem, simulated }, known) {
  if (known.archived) return ["This campaign is archived, so it takes no new scans."];
  if (!connected) return [problem ?? "The instrument is not connected yet."];
  if (isActive(acquisition) && acquisition.campaign !== campaign) return ["The instrument is busy in another campaign.", acquisition.campaign];
  if (simulated === known.simulated) return [];
  return simulated
    ? ["The simulator can’t scan into a real campaign.", "demo"]
    : ["A real instrument can’t scan into a simulated campaign.", "default"];
}

/** `told` is the text of the large panel, which is not said a second time. */
export function showWarnings(instrument, known, told) {
  const [obstacle, elsewhere] = obstacleOf(instrument, known);
  const { unasked_count = 0, broken_count = 0 } = instrument.files ?? {};
  const problem = obstacle ?? (broken_count ? null : instrument.problem);
  const shown = problem && !told.includes(problem) && problem;
  update($("#warnings"), [shown, elsewhere, unasked_count + broken_count, known.prompt.warnings], () => [
    shown && el("p.notice.error", shown),
    elsewhere && el("p.notice", el("a", { href: address("/", { campaign: elsewhere }) }, `Go to ${elsewhere}`)),
    unasked_count + broken_count > 0 && el("p.notice.warning", el("a", { href: "#files" }, `Look at ${counted(unasked_count + broken_count, "file")} that no sample has.`)),
    known.prompt.warnings.map((warning) => el("p.notice.warning", warning)),
  ]);
}
