import { asUpload, campaign, campaignPath, pageAddress, send } from "../api.js";
import { $ } from "../dom.js";
import { act, onFiles, onPress, onSubmit } from "../forms.js";
import { watchJobs } from "../jobs.js";

const open = (modelId) => location.assign(pageAddress(`/admin/models/${modelId}`));

onSubmit($("#calibrate"), async ({ method }) => {
  await send("POST", "/admin/calibrate", { campaign, method });
  watchJobs();
});

onPress($("#rescore"), async () => {
  await send("POST", "/admin/rescore", { campaign });
  watchJobs();
});

onPress($("#roll-back"), async () => {
  const asked = { model: $("#roll-back").value, rescore: $("#with-rescore").checked };
  open((await send("POST", `/admin${campaignPath}/rollback`, asked)).copper_model);
});

onFiles($("#model-file"), ([file]) =>
  act($("#catalogue"), async () => open((await send("POST", "/admin/models", asUpload(file))).id)),
);

watchJobs();
