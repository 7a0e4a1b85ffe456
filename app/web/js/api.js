// Calls to the public API. Addresses are relative, so the service may sit under any prefix.

import { key } from "./key.js";

export class Problem extends Error {
  constructor(status, code, detail) {
    super(detail);
    Object.assign(this, { status, code });
  }
}

/** A tag that escapes what is put into a path: path`forecast/${site}`. */
export const path = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));

/** The response, whatever its status. */
export async function send(route, query = {}, { headers, ...options } = {}) {
  const parameters = String(new URLSearchParams(Object.entries(query).filter(([, value]) => value || value === 0)));
  const authorization = key() ? { Authorization: `Bearer ${key()}` } : {};
  try {
    return await fetch(route + (parameters && `?${parameters}`), { ...options, headers: { ...headers, ...authorization } });
  } catch {
    throw new Problem(0, "unreachable", "The service did not answer. Check that it is running, and your connection.");
  }
}

async function accepted(response) {
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({})); // a proxy's error page is not JSON
  throw new Problem(response.status, problem.code, problem.detail ?? `The server answered ${response.status}.`);
}

export const get = async (route, query) => (await accepted(await send(route, query))).json();

export async function post(route, body = {}) {
  const options = { method: "POST", body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  return (await accepted(await send(route, {}, options))).json();
}

/** A plain link could not carry the key. */
export async function download(route, query, fileName) {
  const href = URL.createObjectURL(await (await accepted(await send(route, query))).blob());
  Object.assign(document.createElement("a"), { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
