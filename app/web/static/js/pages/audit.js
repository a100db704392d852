import { campaignPath, get } from "../api.js";
import { $, put } from "../dom.js";
import { eventTable } from "../events.js";
import { attempt } from "../forms.js";

const PAGE_ROWS = 200;
let shown = [];

async function showOlder() {
  const before = shown.at(-1)?.id;
  const older = await get(`${campaignPath}/events`, { before, limit: PAGE_ROWS + 1 });
  if (before !== shown.at(-1)?.id) return; // A second press was answered first.
  shown = [...shown, ...older.slice(0, PAGE_ROWS)];
  put($("#events"), eventTable(shown));
  $("#more").hidden = older.length <= PAGE_ROWS;
  $("#nothing-yet").hidden = shown.length > 0;
}

$("#more").addEventListener("click", () => attempt($("#outcome"), showOlder));
attempt($("#outcome"), showOlder);
