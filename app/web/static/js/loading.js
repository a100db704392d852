// Keeps a page's controls away until its scripts have run, and says so if they could not.
// It is no module, since it must listen from before they are fetched.
{
  const QUIET_MS = 300; // Longer than any pause within a barcode.
  const isLoading = () => document.documentElement.dataset.state !== "ready";
  const enter = (state) => (document.documentElement.dataset.state = state);
  let lastKeyAt = -Infinity;
  let hasFailed = false;

  /** Never in the middle of a barcode, whose second half would be taken for an id. */
  const open = () => {
    if (hasFailed) return enter("failed");
    if (performance.now() - lastKeyAt < QUIET_MS) return setTimeout(open, QUIET_MS);
    enter("ready");
    const field = document.querySelector("[autofocus]");
    if (document.activeElement === document.body) field?.focus({ preventScroll: true });
    document.querySelector("#keys-unread").hidden = !field || lastKeyAt < 0;
  };

  const holdKey = (event) => {
    if (!isLoading()) return;
    event.stopPropagation();
    if (event.key?.length === 1 && event.ctrlKey === event.altKey && !event.metaKey) lastKeyAt = performance.now();
  };

  addEventListener("error", ({ target }) => (hasFailed ||= target === window || target.matches("script")), { capture: true });
  addEventListener("keydown", holdKey, { capture: true });
  addEventListener("input", () => (document.querySelector("#keys-unread").hidden = true));
  addEventListener("DOMContentLoaded", open);
  addEventListener("pageshow", ({ persisted }) => persisted && enter(hasFailed ? "failed" : "ready"));
}
