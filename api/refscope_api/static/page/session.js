// The page's connection to its server.

import { Client } from "../shared/client.js";
import { preference } from "./preferences.js";

export const api = new Client(new URL("./", location.href).href);
// Read for each request, since another tab may change or clear it.
Object.defineProperty(api, "token", { get: () => preference("token") });

let described, describedFor;

/** The server's version, access rules and link templates, asked for once for each token. */
export function serverFacts() {
  if (describedFor !== api.token) [described, describedFor] = [undefined, api.token];
  described ??= api.get("server").catch((error) => {
    described = undefined;
    throw error;
  });
  return described;
}

export async function listSources(signal) {
  return (await api.get("sources", {}, signal)).sources;
}

/** Every hit of a query, a page at a time. */
export async function* pagesOf(query, signal) {
  let cursor;
  do {
    const page = await api.get("search", { q: query, limit: 1000, cursor }, signal);
    yield page;
    cursor = page.next_cursor;
  } while (cursor);
}
