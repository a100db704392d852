// A call that takes long shows how far it has come, with a button that cancels it on the server.
// Of several, as when a file is loaded before its preview has come, the last shows and Cancel stops all.
import { $, el, setText } from "./dom.js";

const SHOWN_AFTER_MS = 1000;
const ASKED_EVERY_MS = 300;
const underWay = new Set();

export function showShare(bar, { done, total }) {
  if (total) bar.value = done / total;
  else bar.removeAttribute("value");
}

/** Stops every call of this page that is under way. Each then fails with the code `cancelled`, unless it was already being stored. */
export const cancelAll = () => Promise.all([...underWay].map((cancel) => cancel()));

/** `call(id)` makes the request. `ask(method, path)` reaches the API without being watched itself. */
export async function watched(call, ask) {
  const id = crypto.getRandomValues(new Uint32Array(3)).join("-");
  const [words, bar, button] = [el("span"), el("progress", { "aria-label": "Progress" }), el("button", "Cancel")];
  const panel = el("div.card.work", words, bar, button);
  const startedMs = Date.now();
  let timer = setTimeout(follow, SHOWN_AFTER_MS);

  // Asked again at each look, since a try may come before the call itself, or be lost.
  function cancel() {
    button.disabled = true;
    return ask("POST", `/work/${id}/cancel`).catch(() => null);
  }

  async function follow() {
    const now = await (button.disabled ? cancel() : ask("GET", `/work/${id}`).catch(() => null));
    if (!underWay.has(cancel)) return;
    if (now) {
      setText(words, `${button.disabled ? "Cancelling" : now.doing}… ${Math.round((Date.now() - startedMs) / 1000)} s`);
      showShare(bar, now);
      if (!panel.isConnected) $(".page-state")?.append(panel);
    }
    timer = setTimeout(follow, ASKED_EVERY_MS);
  }

  button.addEventListener("click", cancelAll);
  underWay.add(cancel);
  try {
    return await call(id);
  } finally {
    underWay.delete(cancel);
    clearTimeout(timer);
    panel.remove();
  }
}
