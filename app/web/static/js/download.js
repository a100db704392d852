// Saving a file that the API makes. It is fetched first, so that a refusal shows as words and not as a page of JSON.
import { address, campaign, request } from "./api.js";
import { el } from "./dom.js";

/** Returns what the user should know about the file. */
export async function download(path, query) {
  const response = await request("GET", address(`/api/v1${path}`, { ...query, excel: true }));
  const name = response.headers.get("Content-Disposition").match(/filename="(.*)"/)[1];
  const href = URL.createObjectURL(await response.blob());
  el("a", { href, download: `${campaign}-${name}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return response.headers.get("Orelight-Notes") ?? "";
}
