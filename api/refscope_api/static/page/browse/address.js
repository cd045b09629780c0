// The URL of a folder, and the query terms that keep to it.

import { term } from "../../shared/text.js";
import { address } from "../addresses.js";

/**
 * @param {string} source
 * @param {string} [path] the root by default
 */
export function folderAddress(source, path) {
  return address({ view: "folder", source, path });
}

/**
 * @param {string} source
 * @param {{path: string, folder: boolean}} entry
 */
export function entryAddress(source, { path, folder }) {
  return address({ view: folder ? "folder" : "file", source, path });
}

/**
 * The wildcard ties the path to the source's root, so that `lib` leaves out `clang/lib`.
 * @param {string} source
 * @param {string} path
 */
export function folderTerms(source, path) {
  return term("source", source) + (path && ` ${term("path", `${path}/`)}*`);
}

/**
 * `a`, `a/b` and `a/b/c` for `a/b/c`.
 * @param {string} path
 */
export function lineage(path) {
  return path ? path.split("/").map((_, index, parts) => parts.slice(0, index + 1).join("/")) : [];
}
