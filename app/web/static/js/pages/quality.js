import { campaignPath, send } from "../api.js";
import { onSubmit } from "../forms.js";
import { reload } from "../leaving.js";

for (const form of document.querySelectorAll("form[data-hold]")) {
  onSubmit(form, async (fields) => {
    await send("POST", `/admin${campaignPath}/holds/${form.dataset.hold}/release`, fields);
    reload();
  });
}
