// A patch travels in the URL's fragment, so its answer has a link. Files and long texts last as long as the page.

import { address } from "../addresses.js";

const LONGEST_IN_ADDRESS = 200_000;
/** @type {Map<string, string | Blob>} */
const held = new Map();

/**
 * @param {string | Blob} patch
 * @param {Record<string, string>} options
 */
export function impactAddress(patch, options = {}) {
  const start = address({ view: "impact", ...options });
  if (typeof patch === "string" && patch.length <= LONGEST_IN_ADDRESS)
    return `${start}#${new URLSearchParams({ patch })}`;
  const key = [...held].find(([, known]) => known === patch)?.[0] ?? `${Date.now()}-${held.size}`;
  held.set(key, patch);
  return `${start}#held=${key}`;
}

/** The patch of the present URL: empty if it has none, and undefined if a reload has lost it. */
export function addressedPatch() {
  const fragment = new URLSearchParams(location.hash.slice(1));
  const key = fragment.get("held");
  return key ? held.get(key) : (fragment.get("patch") ?? "");
}
