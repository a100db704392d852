import { get, pause, send } from "../api.js";
import { $, setText } from "../dom.js";
import { act, fill, onPress, onSubmit } from "../forms.js";

function show(status) {
  setText($("#age"), `Last backup: ${status.age}`);
  setText($("#last-backup"), status.age);
  setText($("#problem"), status.problem ?? (status.folder ? "" : "No backups are being made. Choose a folder for them."));
  const since = status.up_to_date ? " Nothing has been stored since." : "";
  setText($("#where"), status.last_file ? `It is ${status.last_file}.${since}` : "");
  $("#running").hidden = !status.running;
  $("#now").hidden = !status.folder;
}

async function follow(status) {
  for (show(status); status.running; show(status)) {
    await pause(300);
    status = await get("/admin/backups");
  }
}

onPress($("#now"), async () => follow(await send("POST", "/admin/backups")));

onSubmit($("#choose"), async (fields) => {
  const status = await send("PUT", "/admin/backups", fields);
  act($("#last"), () => follow(status));
  return status.folder ? "Saved." : "Saved. No more backups will be made.";
});

act($("#last"), async () => {
  const status = await get("/admin/backups");
  if (status.folder) fill($("#choose"), { folder: status.folder });
  await follow(status);
});
