// The page's connection to its server.

import { Client } from "../shared/client.js";
import { preference, setPreference } from "./preferences.js";

export const api = new Client(new URL("./", location.href).href, preference("token"));

let described;

/** The server's version, access rules and link templates, asked for once. */
export function serverFacts() {
  described ??= api.get("server").catch((error) => {
    described = undefined;
    throw error;
  });
  return described;
}

export async function listSources(signal) {
  return (await api.get("sources", {}, signal)).sources;
}

export function setToken(token) {
  api.token = token.trim();
  setPreference("token", api.token);
  described = undefined;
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
