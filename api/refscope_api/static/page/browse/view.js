// The folder view: what a folder holds, beside the tree. Without a source, the sources are the folders.

import { h } from "../../shared/dom.js";
import { plural } from "../../shared/text.js";
import { nothingIndexed } from "../home.js";
import { startQuery } from "../router.js";
import { api, listSources } from "../session.js";
import { byteSize } from "../sources/units.js";
import { button } from "../widgets.js";
import { folderTerms } from "./address.js";
import { crumbs } from "./crumbs.js";
import { entryRow, entryTable, PAGE_ENTRIES, pagedEntries } from "./entries.js";
import { treePane } from "./pane.js";
import { openQuickOpen } from "./quick-open.js";

/** @import {Tree} from "./types.js" */
/** @typedef {{name: string, files: number, lines: number, bytes: number}} Source */

/**
 * @param {Record<string, string | undefined>} parameters
 * @param {AbortSignal} signal
 */
export async function folderView({ source, path }, signal) {
  /** @type {Source[]} */
  const sources = source ? [] : await listSources(signal);
  if (!source && sources.length !== 1) return sourceList(sources);
  const tree = await api.get("tree", { source: source || sources[0].name, path, limit: PAGE_ENTRIES }, signal);
  return listingView(tree, signal);
}

/**
 * @param {Tree} tree its first page
 * @param {AbortSignal} signal
 */
function listingView(tree, signal) {
  const { source, path } = tree;
  const pane = treePane(source, { path, folder: true });
  const head = h(
    "div.file-head",
    null,
    pane.toggle,
    crumbs(source, path),
    h("span.quiet", null, `${plural(tree.files, "file")}, ${plural(tree.lines, "line")}, ${byteSize(tree.size)}`),
    h(
      "span.actions",
      null,
      button("Search in this folder", () => startQuery(`${folderTerms(source, path)} `)),
      button("Find a file here", () => openQuickOpen({ source, path })),
    ),
  );
  const body = h("div.folder-body", null, pane.element, h("div.folder-entries", null, pagedEntries(tree, signal)));
  return {
    element: h("div.folder-view", null, head, body),
    title: path ? `${path.split("/").at(-1)}/` : source,
    shown: pane.shown,
  };
}

/** @param {Source[]} sources */
function sourceList(sources) {
  const rows = sources.map(({ name, files, lines, bytes }) =>
    entryRow({ name, path: "", folder: true, size: bytes, lines, files, language: null, partial: false }, name),
  );
  const content = rows.length ? [h("h1", null, "Files"), entryTable(rows)] : nothingIndexed();
  return { element: h("div.column", null, content), title: "Files", transient: true };
}
