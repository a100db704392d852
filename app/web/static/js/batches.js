// Splitting an import into uploads, without parting the repeats of one sample.
import { request } from "./api.js";

// Far below the server's limits, so that progress shows and a lost connection costs little.
const BATCH_FILES = 200;
const BATCH_BYTES = 32 * 2 ** 20;

export const bytesOf = (files) => files.reduce((sum, { file }) => sum + file.size, 0);
const fits = (files) => files.length <= BATCH_FILES && bytesOf(files) <= BATCH_BYTES;

/** Photographs and films, which may be large and would only be passed over. */
export const isClutter = ({ file }) => /^(image|video|audio)\//.test(file.type) && !/\.(sig|sed|asd|sli|hdr)$/i.test(file.name);

/** The uploads to make, and the files that the server already knows it would refuse. */
export async function planUploads(files, grouping) {
  const plans = [];
  if (grouping.group_by || grouping.repeats) {
    // Repeats never span folders, so only a large folder needs the server to say where to cut.
    for (const inside of byKey(files, ({ path }) => path.slice(0, path.lastIndexOf("/") + 1)).values()) {
      plans.push(fits(inside) ? { pieces: [inside], failed: [] } : await askFor(inside, grouping));
    }
  } else {
    // A library is read with its header, which has the same name.
    const stemOf = ({ path }) => path.replace(/(\.sli)?\.(sli|hdr)$/i, "");
    plans.push({ pieces: [...byKey(files, stemOf).values()], failed: [] });
  }
  const batches = [];
  for (const piece of plans.flatMap((plan) => plan.pieces)) {
    if (batches.length && fits([...batches.at(-1), ...piece])) batches.at(-1).push(...piece);
    else batches.push([...piece]);
  }
  return { batches, failed: plans.flatMap((plan) => plan.failed) };
}

function byKey(files, keyOf) {
  const found = new Map(files.map((each) => [keyOf(each), []]));
  for (const each of files) found.get(keyOf(each)).push(each);
  return found;
}

async function askFor(files, grouping) {
  const answer = await request("POST", "/import/groups", { ...grouping, names: files.map(({ file }) => file.name) });
  const { pieces, failed } = await answer.json();
  const byName = byKey(files, ({ file }) => file.name);
  return { pieces: pieces.map((names) => names.map((name) => byName.get(name).pop())), failed };
}
