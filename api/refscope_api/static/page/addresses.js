// The URL of each state of the page.

import { queryString } from "../shared/client.js";

export function address(parameters) {
  const query = queryString(parameters);
  return query ? `./?${query}` : "./";
}

export function searchAddress(...terms) {
  return address({ q: terms.filter(Boolean).join(" ") });
}

/** With `query`, the source view marks its hits. */
export function fileAddress({ source, path, line }, query) {
  return address({ view: "file", source, path, line, q: query });
}

export function entityAddress(name, source) {
  return address({ view: "entity", name, source });
}

export function callsAddress(name, source, path, line) {
  return address({ view: "calls", name, source, path, line });
}
