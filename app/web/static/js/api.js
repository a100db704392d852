// Calls to the JSON API. A refusal is thrown as an Error whose message is fit to show,
// with the problem document's fields, such as `code` and `faults`.
import { watched } from "./work.js";

const csrf = document.querySelector("meta[name=csrf-token]").content;

export const campaign = document.body.dataset.campaign;
export const isSimulated = "simulated" in document.body.dataset;
export const campaignPath = `/campaigns/${encodeURIComponent(campaign)}`;

/** `path` with the fields that have a value as its query. */
export function address(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => ![null, undefined, ""].includes(value));
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

export const pageAddress = (path) => address(path, { campaign });

/** A request can hang for minutes when a tablet walks out of range. */
export const timeLimit = (patienceS = 15) => AbortSignal.timeout(1000 * patienceS);

/** A call that has no time limit in `signal` shows its progress, and can be cancelled. */
export function request(method, url, body, signal) {
  if (signal) return fetched(method, url, body, {}, signal);
  const ask = async (how, path) => (await request(how, `/api/v1${path}`, undefined, timeLimit())).json();
  return watched((id) => fetched(method, url, body, { "Orelight-Work": id }), ask);
}

async function fetched(method, url, body, headers, signal) {
  headers["X-CSRF-Token"] = csrf;
  if (body !== undefined && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const response = await fetch(url, { method, headers, body, signal }).catch(() => {
    throw new Error("Orelight is not answering. Check that it is running and that this device can reach it.");
  });
  if (response.status === 401) {
    location.assign(address("/signin", { next: location.pathname + location.search }));
  }
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  throw Object.assign(new Error(problem.detail ?? `Orelight answered with error ${response.status}.`), problem);
}

const latestRead = new Map(); // By address, for as long as it is under way.

/** Reads of one address take turns, so that a late answer never replaces a newer one on the page. */
export function get(path, query, patienceS) {
  const [url, signal] = [address(`/api/v1${path}`, query), timeLimit(patienceS)];
  const read = Promise.allSettled([latestRead.get(url)]).then(async () => (await request("GET", url, undefined, signal)).json());
  latestRead.set(url, read);
  return read.finally(() => latestRead.get(url) === read && latestRead.delete(url));
}

export async function send(method, path, body, query) {
  return (await request(method, address(`/api/v1${path}`, query), body)).json();
}

export function asUpload(file) {
  const form = new FormData();
  form.append("file", file);
  return form;
}

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
