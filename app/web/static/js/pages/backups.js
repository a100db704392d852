import { get, pause, send } from "../api.js";
import { $, setText } from "../dom.js";
import { act, attempt, fill, onPress, onSubmit } from "../forms.js";
import { showShare } from "../work.js";

function advice(status) {
  if (status.same_disk) return "Backups are kept on the data's own disk, and would be lost with this computer. Choose a folder on another drive.";
  return status.folder ? "" : "No backups are being made. Choose a folder for them.";
}

function show(status) {
  setText($("#age"), `Last backup: ${status.age}`);
  setText($("#last-backup"), status.age);
  setText($("#problem"), status.problem ?? advice(status));
  const since = status.up_to_date ? " Nothing has been stored since." : "";
  setText($("#where"), status.last_file ? `It is ${status.last_file}.${since}` : "");
  $("#running").hidden = $("#cancel").hidden = !status.running;
  if (status.progress) showShare($("#running"), status.progress);
  $("#now").hidden = !status.folder || status.running;
}

async function follow(status) {
  for (show(status); status.running; show(status)) {
    await pause(300);
    status = await get("/admin/backups");
  }
}

onPress($("#now"), async () => follow(await send("POST", "/admin/backups")));

$("#cancel").addEventListener("click", () => attempt($("#last .outcome"), () => send("POST", "/admin/backups/cancel")));

onSubmit($("#choose"), async (fields) => {
  const status = await send("PUT", "/admin/backups", fields);
  act($("#last"), () => follow(status));
  return status.folder ? "Saved." : "Saved. No more backups will be made.";
});

act($("#last"), async () => {
  const status = await get("/admin/backups");
  if (status.folder && !status.same_disk) fill($("#choose"), { folder: status.folder });
  $("#choose").hidden = false;
  await follow(status);
});
