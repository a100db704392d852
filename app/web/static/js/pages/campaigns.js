import { address, campaign, send } from "../api.js";
import { $, setText } from "../dom.js";
import { onPress, onSubmit } from "../forms.js";
import { goTo, reload, replaceWith } from "../leaving.js";

const renaming = $("#rename");
const pathOf = (name, action) => `/admin/campaigns/${encodeURIComponent(name)}/${action}`;

onSubmit($("#create"), async (fields) => {
  const { name } = await send("POST", "/admin/campaigns", fields);
  goTo(address("/admin/settings", { campaign: name }));
});

for (const button of document.querySelectorAll("[data-action]")) {
  onPress(button, async () => {
    await send("POST", pathOf(button.dataset.name, button.dataset.action));
    reload();
  });
}

for (const button of document.querySelectorAll("[data-rename]")) {
  button.addEventListener("click", () => {
    renaming.hidden = false;
    renaming.dataset.was = renaming.elements.name.value = button.dataset.rename;
    setText($("h2", renaming), `Rename ${button.dataset.rename}`);
    renaming.elements.name.focus();
  });
}

renaming.addEventListener("reset", () => (renaming.hidden = true));
onSubmit(renaming, async (fields) => {
  const { was } = renaming.dataset;
  const { name } = await send("POST", pathOf(was, "rename"), fields);
  replaceWith(address(location.pathname, { campaign: was === campaign ? name : campaign }));
});
