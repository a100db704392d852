import { address, campaign, campaignPath, pageAddress, send } from "../api.js";
import { sampleLink } from "../columns.js";
import { $, el, put, setText, table } from "../dom.js";
import { onSubmit } from "../forms.js";
import { goTo } from "../leaving.js";
import { counted } from "../words.js";

const WHY = JSON.parse($("#picks").dataset.why);
const COLUMNS = [
  { title: "Sample", cell: ({ pick }) => el("span.listed", sampleLink(pick.measurement, pick.sample_id)) },
  { title: "Why", cell: ({ pick }) => WHY[pick.why] },
  { title: "Send", number: true, cell: ({ tick }) => tick },
];
let rows = [];

onSubmit($("#ask"), async (asked) => {
  $("#picks").hidden = true;
  const picks = await send("GET", `${campaignPath}/lab-list`, undefined, asked);
  rows = picks.map((pick) => ({ pick, tick: el("input", { type: "checkbox", checked: "", "aria-label": `Send ${pick.sample_id}` }) }));
  setText($("#heading"), `${counted(picks.length, "sample")} from ${campaign} for copper assay`);
  put($("#list"), table(COLUMNS, rows, { folding: false }));
  $("#csv").href = address(`/api/v1${campaignPath}/lab-list/csv`, { ...asked, excel: true });
  $("#picks").hidden = false;
  if (picks.length >= asked.count) return "";
  return `Only ${counted(picks.length, "sample")} could be chosen. The others have an assay, await one, or have no good scan.`;
});

onSubmit($("#send"), async ({ name, others }) => {
  const byHand = (others ?? "").split("\n").filter((line) => line.trim());
  const samples = [...rows.filter(({ tick }) => tick.checked).map(({ pick }) => pick), ...byHand.map((sample_id) => ({ sample_id }))];
  const sent = await send("POST", `${campaignPath}/dispatches`, { name, samples });
  goTo(pageAddress(`/dispatches/${sent.id}`));
});
