import { campaignPath, send } from "../api.js";
import { $ } from "../dom.js";
import { onSubmit } from "../forms.js";
import { reload } from "../leaving.js";

onSubmit($("#cancel"), async () => {
  await send("POST", `${campaignPath}/dispatches/${$("#cancel").dataset.dispatch}/cancel`);
  reload();
});
