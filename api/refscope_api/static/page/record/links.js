// The ways into a record's view from other views.

import { fill, h } from "../../shared/dom.js";
import { term } from "../../shared/text.js";
import { address, searchAddress } from "../addresses.js";
import { api } from "../session.js";
import { attempt } from "../widgets.js";

/** @import {Answer} from "./types.js" */

/**
 * @param {string} name
 * @param {string} [source]
 * @param {string} [path]
 */
export function recordAddress(name, source, path) {
  return address({ view: "record", name, source, path });
}

/**
 * @param {string} name
 * @param {string} source
 * @param {string} [path]
 */
export function patternsAddress(name, source, path) {
  return searchAddress(term("selects", name), source && term("source", source), path && term("path", path));
}

/**
 * Buttons for what a name has: its record, and the patterns that produce it. No record is evaluated for this.
 * @param {string} name
 * @param {string} source
 * @param {AbortSignal} signal
 * @param {string} [near] the path of a use, whose folder's record is likely to be the one meant
 */
export function recordButtons(name, source, signal, near = "") {
  const slot = h("span.record-buttons");
  if (/[*?|]/.test(name)) return slot;
  attempt(slot, async () => {
    const q = [term("selects", name), source && term("source", source)].filter(Boolean).join(" ");
    /** @type {[Answer, {total: {lines: number}}]} */
    const [{ others }, { total }] = await Promise.all([
      api.get("record", { name, source, limit: 0 }, signal),
      api.get("search", { q, limit: 0, explain: false }, signal),
    ]);
    const folder = folderOf(near);
    const isNear = others.length > 1 && others.some(({ path }) => folderOf(path) === folder);
    fill(
      slot,
      others.length > 0 && h("a.button", { href: recordAddress(name, source, isNear ? folder : "") }, "Record"),
      total.lines > 0 && h("a.button", { href: patternsAddress(name, source) }, "Patterns"),
    );
  });
  return slot;
}

/** @param {string} path */
export function folderOf(path) {
  return path.slice(0, path.lastIndexOf("/") + 1);
}
