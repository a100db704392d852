// The panel of one sample's assays.
import { campaignPath, get, send } from "./api.js";
import { $, el, put, table } from "./dom.js";
import { eventTable } from "./events.js";
import { act, attempt, onSubmit } from "./forms.js";
import { reload } from "./leaving.js";
import { when } from "./words.js";

const panel = $("#assays");
const form = $("#mend-assay form");
const ROLES = { grade: "Grade", other_method: "Another method", repeat: "Laboratory’s repeat", xrf: "Handheld XRF" };
const COLUMNS = [
  { title: "Result", cell: (each) => el("b", `${each.analyte} ${each.written}`) },
  { title: "Kind", cell: (each) => ROLES[each.role] },
  { title: "Method", labelled: true, cell: (each) => each.method },
  { title: "Certificate", labelled: true, cell: (each) => each.certificate },
  { title: "Stored", cell: (each) => when(each.created_at) },
];
const ENDED = { title: "Ended", labelled: true, cell: (each) => when(each.ended_at) };

function offer(standing) {
  const { assay, unit } = form.elements;
  put(assay, standing.map((each) => el("option", { value: each.id }, `${each.analyte} ${each.written} (${ROLES[each.role]})`)));
  assay.onchange = () => (unit.value = standing[assay.selectedIndex].shown_in);
  assay.onchange();
  $("#mend-assay").hidden = false;
}

function show({ assays, changes }) {
  const [standing, ended] = [assays.filter((each) => !each.ended_at), assays.filter((each) => each.ended_at)];
  const shared = new Set(assays.map((each) => each.sample_key)).size > 1;
  put(
    $("#assay-list"),
    shared && el("p.notice.warning", "Several samples have this id. Each one’s own assays are on its measurement’s page."),
    table(COLUMNS, standing) ?? el("p.quiet", "This sample has no assay."),
    ended.length > 0 &&
      el("details", el("summary", `Earlier values (${ended.length})`), el("div.stack", table([...COLUMNS, ENDED], ended), eventTable(changes))),
  );
  if (form && standing.length) offer(standing);
}

async function mend(action, body) {
  await send("POST", `/admin/assays/${form.elements.assay.value}/${action}`, body);
  reload(); // The decision may have changed too.
}

onSubmit(form, ({ value, unit, qualifier, reason }) => mend("correct", { value, unit, qualifier: qualifier ?? "", reason }));
$("#withdraw-assay")?.addEventListener("click", () => {
  if (form.reportValidity()) act(form, () => mend("withdraw", { reason: form.elements.reason.value }));
});
attempt($(".outcome", panel), async () => show(await get(`${campaignPath}/assays`, { [panel.dataset.by]: panel.dataset.sample })));
