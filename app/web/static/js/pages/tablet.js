import { request } from "../api.js";
import { $, setText } from "../dom.js";
import { onSubmit } from "../forms.js";

const form = $("#ask");

onSubmit(form, async (fields) => {
  const code = await (await request("POST", "/admin/tablet/code", fields)).json();
  setText($("#code h2"), `For ${fields.user ? form.elements.user.selectedOptions[0].text : "any operator"}`);
  setText($("#link"), code.link);
  $("#sign-in").src = code.image;
  $("#certificate").src = code.certificate_image;
  $("#code").hidden = false;
  $("#code").scrollIntoView({ block: "nearest" });
});

// A code that stayed up would sign the tablet in as someone other than the one now chosen.
form?.addEventListener("change", () => ($("#code").hidden = true));
