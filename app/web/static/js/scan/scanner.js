// A barcode scanner is a keyboard that types faster than any hand, and then presses Enter or Tab.

const PAUSE_MS = 200;
const MEAN_GAP_MS = 60;
const HAND_GAP_MS = 100;
const SHORTEST = 3;

export const isCharacter = ({ key, ctrlKey, metaKey, altKey }) => key?.length === 1 && !metaKey && ctrlKey === altKey;

/** `begin(pauseMs)` is called before each run of keys, and returns what to do with its text if it was a barcode. */
export function onBarcode(begin) {
  let keys = { text: "", last: -Infinity };
  document.addEventListener("keydown", (event) => {
    const { key, timeStamp, repeat } = event;
    if (isCharacter(event)) {
      const pauseMs = timeStamp - keys.last;
      const moved = event.target !== keys.target && keys.target?.matches("input:not([type=radio], [type=checkbox]), textarea");
      // After two slow keys in a row a hand is typing, and a code may follow it without a pause.
      const slow = keys.text && pauseMs > HAND_GAP_MS && pauseMs <= PAUSE_MS;
      if (repeat || moved || !keys.text || pauseMs > PAUSE_MS || (slow && keys.slow)) keys = { text: "", first: timeStamp, read: begin(pauseMs) };
      keys.slow = slow;
      keys.target = event.target;
      keys.text += key;
      keys.last = timeStamp;
    } else if (!["Shift", "AltGraph", "Alt", "Control", "CapsLock"].includes(key)) {
      const { text, first, read } = keys;
      keys = { text: "", last: timeStamp };
      if (!["Enter", "Tab"].includes(key) || text.length < SHORTEST || timeStamp - first > MEAN_GAP_MS * text.length) return;
      event.preventDefault();
      event.stopPropagation();
      read(text);
    }
  }, { capture: true });
}
