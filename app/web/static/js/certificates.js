// The form that takes back a whole certificate.
import { campaignPath, get, send } from "./api.js";
import { $, el, put } from "./dom.js";
import { attempt, onSubmit } from "./forms.js";
import { counted, when } from "./words.js";

const panel = $("#certificates");
const form = $("form", panel);
let listed = [];

async function list() {
  listed = await get(`${campaignPath}/certificates`);
  const label = (each) => `${each.certificate ?? "Unnamed"}: ${counted(each.samples, "sample")}, loaded ${when(each.loaded_at).textContent}`;
  put(
    form.elements.which,
    el("option", { value: "" }, listed.length ? "Choose one" : "There is none"),
    listed.map((each, index) => el("option", { value: index }, label(each))),
  );
}

/** Call it when the stored assays have changed. */
export const listCertificates = () => panel.open && attempt($(".outcome", form), list);

panel.addEventListener("toggle", listCertificates);
onSubmit(form, async ({ reason }) => {
  const { certificate, file_id } = listed[form.elements.which.value];
  const { results } = await send("POST", `/admin${campaignPath}/certificates/withdraw`, { certificate, file_id, reason });
  form.reset();
  $("#preview").hidden = true;
  await list();
  return `${counted(results, "assay")} withdrawn.`;
});
