import { asUpload, campaign, send } from "../api.js";
import { askIfUnsure } from "../choices.js";
import { $ } from "../dom.js";
import { act, onPress, onSubmit, values } from "../forms.js";
import { watchJobs } from "../jobs.js";
import { reload } from "../leaving.js";

const form = $("#add-reference");

async function add(answers) {
  const { file: _, ...fields } = values(form);
  try {
    await send("POST", "/admin/mineral-references", asUpload(form.elements.file.files[0]), { ...fields, ...answers });
    reload();
  } catch (error) {
    if (!askIfUnsure($("#question"), error, (more) => act(form, () => add({ ...answers, ...more })))) throw error;
  }
}

onSubmit(form, () => add({}));
for (const button of document.querySelectorAll("[data-remove]")) {
  onPress(button, async () => {
    await send("DELETE", `/admin/mineral-references/${button.dataset.remove}`);
    reload();
  });
}

if ($("#jobs")) {
  const watch = () => watchJobs((job) => job.kind === "minerals");
  onPress($("#again"), async () => {
    await send("POST", "/admin/minerals", { campaign });
    await watch();
    reload();
  });
  watch();
}
