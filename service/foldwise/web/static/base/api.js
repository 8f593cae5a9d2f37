// Calls to the public API. All go through `fetch`, because a link or an EventSource cannot send a key.

import { parseAnswer } from "./json.js";

const KEY = "foldwise-api-key";
const RETRY_MILLISECONDS = 1000;

export const KEY_REFUSED = "foldwise-key-refused";
export const hasKey = () => sessionStorage.getItem(KEY) !== null;
export const keepKey = (key) => sessionStorage.setItem(KEY, key);
export const forgetKey = () => sessionStorage.removeItem(KEY);
export const serviceUrl = () => new URL(".", location.href).href.slice(0, -1);

/** A problem document. `errors` point at the fields that caused it. */
class Refusal extends Error {
  constructor(status, { detail, errors = [] }) {
    super(detail);
    Object.assign(this, { status, errors });
  }
}

/** A template tag that keeps each value within one part of the path. */
export const path = (parts, ...values) =>
  String.raw({ raw: parts }, ...values.map(encodeURIComponent));

/** Unset values are left out, and a list repeats its name. */
export function withQuery(url, query = {}) {
  const pairs = Object.entries(query).flatMap(([name, values]) =>
    [values ?? []].flat().map((value) => [name, value]),
  );
  return pairs.length ? `${url}?${new URLSearchParams(pairs)}` : url;
}

async function send(url, { query, headers = {}, ...options } = {}) {
  if (hasKey()) headers = { ...headers, Authorization: `Bearer ${sessionStorage.getItem(KEY)}` };
  const request = new Request(serviceUrl() + withQuery(url, query), { headers, ...options });
  const response = await fetch(request).catch((cause) => {
    throw new Error("The service did not answer. Check that it is running.", { cause });
  });
  if (response.ok) return response;
  if (response.status === 401) dispatchEvent(new Event(KEY_REFUSED));
  const unexplained = { detail: `The service answered with status ${response.status}.` };
  throw new Refusal(response.status, await response.json().catch(() => unexplained));
}

export const get = async (url, options) => parseAnswer(await (await send(url, options)).text());

export function post(url, request, options) {
  const headers = { "Content-Type": "application/json" };
  return get(url, { method: "POST", headers, body: JSON.stringify(request), ...options });
}

export function upload(file, query) {
  const body = new FormData();
  body.append("file", file);
  return get("/v1/datasets", { method: "POST", body, query });
}

export const fetchFile = async (url, name) => new File([await (await send(url)).blob()], name);

export async function download(url, name) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await fetchFile(url, name));
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}

export const isFinished = (job) => job.status !== "queued" && job.status !== "running";

/** Report each state of a job until it has finished, through any break in the connection. */
export async function follow(job, report, signal) {
  while (!isFinished(job) && !signal.aborted) {
    try {
      for await (job of events(job.links.events, signal)) report(job);
    } catch (error) {
      if (error.status < 500) throw error;
    }
    if (!isFinished(job)) await new Promise((resume) => setTimeout(resume, RETRY_MILLISECONDS));
  }
}

async function* events(url, signal) {
  const { body } = await send(url, { signal });
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const lines = (unfinished + read.value).split("\n");
    unfinished = lines.pop();
    for (const line of lines) if (line.startsWith("data: ")) yield JSON.parse(line.slice(6));
  }
}
