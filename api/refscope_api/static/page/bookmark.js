// Opens one of OpenGrok's /xref addresses. Its path may be a file or a folder, and its fragment a line or a symbol.

import { term } from "../shared/text.js";
import { fileAddress } from "./addresses.js";
import { folderAddress } from "./browse/address.js";
import { navigate } from "./router.js";
import { api, pagesOf } from "./session.js";

/**
 * It shows nothing itself: the view that it leads to takes its place, which aborts `signal`.
 * @param {{source: string, path: string}} place
 * @param {AbortSignal} signal
 */
export async function bookmarkView({ source, path }, signal) {
  const isFolder = await api.get("tree", { source, path, limit: 1 }, signal).then(
    () => true,
    (error) => (error.status === 404 ? false : Promise.reject(error)),
  );
  const address = isFolder ? folderAddress(source, path) : await anchoredAddress(source, path, signal);
  await navigate(address, { replace: true });
}

/**
 * @param {string} source
 * @param {string} path
 * @param {AbortSignal} signal
 */
async function anchoredAddress(source, path, signal) {
  const anchor = new URLSearchParams(`anchor=${location.hash.slice(1)}`).get("anchor") ?? "";
  if (/^\d+(-\d+)?$/.test(anchor)) return fileAddress({ source, path, line: anchor });
  if (!/^[\p{L}_][\p{L}\p{N}_]*$/u.test(anchor)) return fileAddress({ source, path, line: null });
  for (const query of [term("def", anchor), term("ref", anchor)]) {
    for await (const page of pagesOf(`${query} ${term("source", source)} ${term("path", path)}`, signal)) {
      const hit = page.hits.find((/** @type {{path: string}} */ each) => each.path === path);
      if (hit) return fileAddress({ source, path, line: hit.line }, query);
    }
  }
  // The view then says that the file has no such hit.
  return fileAddress({ source, path, line: null }, term("def", anchor));
}
