// What the address of a file or a folder that is not there shows. A bookmark outlives a move, so it offers a way on.

import { h } from "../../shared/dom.js";
import { pathLabel, problemNotice } from "../../shared/summary.js";
import { fileAddress } from "../addresses.js";
import { api } from "../session.js";
import { crumbs } from "./crumbs.js";

/** @import {FoundPaths} from "./types.js" */
/** @typedef {(parameters: any, signal: AbortSignal) => Promise<object>} View */

const MOST_NAMESAKES = 10;

/**
 * @param {View} view one whose parameters are a `source` and a `path`
 * @returns {View}
 */
export function orNamesakes(view) {
  return (parameters, signal) =>
    view(parameters, signal).catch((error) => {
      if (error.status !== 404 || !parameters.path) throw error;
      // If the lookup fails too, as for a source that is gone, the first error says more.
      return missingView(error, parameters, signal).catch(() => Promise.reject(error));
    });
}

/**
 * @param {Error} error
 * @param {{source: string, path: string, line?: string, q?: string}} parameters
 * @param {AbortSignal} signal
 */
async function missingView(error, { source, path, line, q }, signal) {
  const name = path.slice(path.lastIndexOf("/") + 1);
  /** @type {FoundPaths} */
  const { paths } = await api.get("paths", { q: name, source, near: path, limit: MOST_NAMESAKES }, signal);
  const links = paths
    .map((found) => found.path)
    .filter((other) => other.split("/").at(-1) === name)
    .map((other) => h("li", null, h("a", { href: fileAddress({ source, path: other, line }, q) }, pathLabel(other))));
  const offer = links.length > 0 && [h("h2", null, "The nearest files of that name"), h("ul", null, links)];
  const element = h("div.column", null, crumbs(source, path), problemNotice(error), offer);
  return { element, title: "Not found", transient: true };
}
