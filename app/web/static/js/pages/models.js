import { asUpload, campaign, campaignPath, pageAddress, request, send } from "../api.js";
import { $ } from "../dom.js";
import { act, onFiles, onPress, onSubmit } from "../forms.js";
import { watchJobs } from "../jobs.js";
import { goTo, reload } from "../leaving.js";

const open = (modelId) => goTo(pageAddress(`/admin/models/${modelId}`));
const form = $("#calibrate");

/** Takes the lists from a fresh copy of the page, and leaves the forms as they are. */
async function renewLists() {
  const fresh = new DOMParser().parseFromString(await (await request("GET", location.href)).text(), "text/html");
  for (const part of fresh.querySelectorAll("[data-renewed]")) document.getElementById(part.id).replaceWith(part);
}

const watch = () => watchJobs(undefined, renewLists);

async function start(path, asked) {
  await send("POST", `/admin/${path}`, { campaign, ...asked });
  watch();
}

function offerMethods() {
  const { target, method } = form.elements;
  method.disabled = method.labels[0].hidden = target.value === "sonar";
}

form.elements.target.addEventListener("change", offerMethods);
addEventListener("pageshow", offerMethods);

onSubmit(form, ({ target, method, hold_out }) =>
  start("calibrate", { target, method, hold_out: (hold_out ?? "").split(/[,;]/).filter((hole) => hole.trim()) }),
);
onPress($("#rescore"), () => start("rescore"));
onPress($("#try-all"), () => start("screen"));

for (const button of document.querySelectorAll("[data-roll-back]")) {
  const target = button.dataset.rollBack;
  onPress(button, async () => {
    const asked = { target, model: button.value, rescore: $("#with-rescore").checked };
    open((await send("POST", `/admin${campaignPath}/rollback`, asked)).targets[target].model);
  });
}

for (const button of document.querySelectorAll("[data-deactivate]")) {
  onPress(button, async () => {
    await send("DELETE", `/admin${campaignPath}/model?${new URLSearchParams({ analyte: button.dataset.deactivate })}`);
    reload();
  });
}

onFiles($("#model-file"), ([file]) =>
  act($("#catalogue"), async () => open((await send("POST", "/admin/models", asUpload(file))).id)),
);

watch();
