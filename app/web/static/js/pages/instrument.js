import { get, send } from "../api.js";
import { $, setText } from "../dom.js";
import { attempt, fill, onSubmit, say } from "../forms.js";

const form = $("#choice");

function showKind() {
  for (const label of form.querySelectorAll("[data-for]")) {
    label.hidden = label.control.disabled = label.dataset.for !== form.elements.kind.value;
  }
}

function show({ instrument, serial_profile, at_start }) {
  const [kind, ...address] = instrument.split(":");
  fill(form, { kind, [kind]: address.join(":"), serial_profile });
  const overruled = `Orelight was started with the instrument “${at_start}”, and goes back to it whenever it is started that way.`;
  setText($("#at-start"), at_start ? overruled : "");
  showKind();
  form.hidden = false;
}

form.addEventListener("input", () => {
  showKind();
  say($(".outcome", form), "");
});
onSubmit(form, async ({ kind, serial_profile, ...addresses }) => {
  // Windows puts quotes around a path that is copied.
  const bare = (text) => text?.replace(/^"(.*)"$/, "$1");
  const instrument = kind === "simulator" ? kind : `${kind}:${bare(addresses[kind])}`;
  show(await send("PUT", "/admin/instrument", { instrument, serial_profile: bare(serial_profile) }));
  return "Saved. The Scan screen shows whether it answers.";
});
attempt($("#outcome"), async () => show(await get("/admin/instrument")));
