import { campaignPath, send } from "../api.js";
import { onSubmit } from "../forms.js";

for (const form of document.querySelectorAll("form[data-hold]")) {
  onSubmit(form, async (fields) => {
    await send("POST", `/admin${campaignPath}/holds/${form.dataset.hold}/release`, fields);
    location.reload();
  });
}
