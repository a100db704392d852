// The button that fills the demo campaign.
import { send } from "./api.js";
import { $ } from "./dom.js";
import { onSubmit } from "./forms.js";
import { goTo } from "./leaving.js";

onSubmit($("#fill-demo"), async () => {
  await send("POST", "/admin/demo");
  goTo("/measurements?campaign=demo");
});
