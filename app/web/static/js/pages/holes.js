import { campaignPath } from "../api.js";
import { $ } from "../dom.js";
import { download } from "../download.js";
import { onSubmit } from "../forms.js";

const form = $("#table");
const USED_BY = { length_m: ["composites", "benches"], floor_m: ["benches"], assays_only: ["composites", "benches"] };

function offerWhatApplies() {
  for (const [name, tables] of Object.entries(USED_BY)) {
    const field = form.elements[name];
    field.disabled = field.labels[0].hidden = !tables.includes(form.elements.table.value);
  }
  if ($("#compare")) $("#compare").disabled = !$("[name=hole]:checked");
}

onSubmit(form, (fields) => download(`${campaignPath}/holes/export`, fields));
for (const event of ["change", "pageshow"]) addEventListener(event, offerWhatApplies);
offerWhatApplies();
