import { put } from "../dom.js";

const drawn = new Map();

/** Only on a change, so that screen readers, focus and presses are not disturbed by polling. */
export function update(element, state, build) {
  const key = JSON.stringify(state);
  if (drawn.get(element) !== key) put(element, build());
  drawn.set(element, key);
}
