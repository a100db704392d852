import { campaign, campaignPath, get, send } from "../api.js";
import { $, put } from "../dom.js";
import { fill, onSubmit, say } from "../forms.js";
import { plotIn } from "../plot.js";
import { advice, panel, verdict } from "../verdict.js";

const [form, confirmation] = [$("#return"), $("#confirm")];
const draw = plotIn($("#plot"), "Energy");

function clearAnswer() {
  put($("#verdict"), panel("idle", null, $("#verdict").dataset.question, advice("Paste a return and press Classify.")));
  draw([]);
}

form.elements.row.addEventListener("input", clearAnswer);

onSubmit(form, async ({ sample_id, row }) => {
  clearAnswer();
  const stored = await send("POST", "/sonar/row", { campaign, sample_id, row: row ?? "" });
  form.reset(); // Or the next return would be stored under this id, and a second press would store this one twice.
  put($("#verdict"), verdict(stored));
  $("#verdict").scrollIntoView({ block: "nearest" });
  fill(confirmation, { sample_id: stored.sample_id, label: stored.confirmed_label });
  say($(".outcome", confirmation), stored.confirmed_label && `${stored.sample_id} is confirmed as ${stored.confirmed_label}.`);
  const { spectrum } = await get(`/measurements/${stored.id}`);
  if (!form.elements.row.value) draw([spectrum]);
});

onSubmit(confirmation, async ({ sample_id, label }) => {
  const [[name, stored]] = Object.entries(await send("PUT", `${campaignPath}/labels`, { labels: { [sample_id ?? ""]: label } }));
  confirmation.reset();
  return stored ? `${name} is confirmed as ${stored}.` : `${name} has no confirmed label.`;
});

clearAnswer();
