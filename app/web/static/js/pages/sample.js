import { get, send } from "../api.js";
import { GRADE, RESULT, SAMPLE, STORED } from "../columns.js";
import { $, el, put, table } from "../dom.js";
import { attempt, onPress } from "../forms.js";
import { reload } from "../leaving.js";
import { MINERALS } from "../minerals.js";

const path = `${location.pathname}/interval`;

async function choose(measurement) {
  await send("PUT", path, { measurement });
  reload();
}

function standing(scan, interval) {
  if (scan.id === interval.measurement) return el("b", interval.chosen_by_user ? "Chosen" : "In use");
  const button = el("button", "Use this scan");
  onPress(button, () => choose(scan.id));
  return button;
}

onPress($("#by-rule"), () => choose(null));
attempt($(".outcome", $("#scans").parentElement), async () => {
  const { interval, measurements } = await get(path);
  const use = { title: "In logs and tables", cell: (scan) => standing(scan, interval) };
  put($("#scans"), table([SAMPLE, RESULT, GRADE, MINERALS, STORED, use], measurements));
});
