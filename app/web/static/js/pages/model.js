import { campaign, campaignPath, send } from "../api.js";
import { $, el, put, stats, table } from "../dom.js";
import { onPress } from "../forms.js";
import { isActive, watchJobs } from "../jobs.js";
import { reload } from "../leaving.js";
import { answerTag } from "../words.js";

const { model } = $("#use").dataset;
const MOVES = [
  { title: "Now", cell: (move) => answerTag(move.before) },
  { title: "With this model", cell: (move) => (move.before === move.after ? "The same" : answerTag(move.after)) },
  { title: "Spectra", number: true, cell: (move) => move.count.toLocaleString("en") },
];

onPress($("#compare"), async () => {
  const found = await send("GET", `/admin${campaignPath}/comparison`, undefined, { model });
  const figures = {
    "Spectra compared": found.total,
    "Would change side of the cut-off": found.change_side ?? "No cut-off",
    "Would get another answer": found.change_decision,
  };
  put($("#comparison"), el("dl.stats", stats(figures)), table(MOVES, found.moves, { folding: false }));
});

onPress($("#activate"), async () => {
  await send("PUT", `/admin${campaignPath}/model`, { model, rescore: $("#with-rescore").checked });
  reload();
});

onPress($("#rescore"), async () => {
  const { id } = await send("POST", "/admin/rescore", { campaign, model });
  put($("#comparison"));
  watchJobs((job) => job.id === id);
});

// Only the campaign's newest job: an older "Done" would suggest that no re-score is needed.
watchJobs((job, age) => job.kind === "rescore" && job.model === model && (isActive(job) || age === 0));
