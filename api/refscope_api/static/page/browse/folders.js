// What the tree knows of one source: which folders are open, and the entries of those that it has fetched.

import { api } from "../session.js";

/** @import {Entry, Tree} from "./types.js" */
/** @typedef {{entries: Entry[], total: number, isWhole: boolean}} Listing */
/** @typedef {{entry: Entry, level: number, position: number, siblings: number, parent: number}} Row */

const PAGE_ENTRIES = 5000;

export class Folders {
  /** @type {Map<string, Listing>} */
  #listings = new Map();
  /** @type {Set<Promise<void>>} */
  #fetches = new Set();
  /** @type {Set<string>} */
  #open;

  /**
   * @param {string} source
   * @param {() => void} onchange follows each change to the rows
   * @param {(error: unknown) => void} onerror
   */
  constructor(source, onchange, onerror) {
    this.source = source;
    this.onchange = onchange;
    this.onerror = onerror;
    this.#open = new Set(this.#stored());
  }

  /** @param {string} path */
  isOpen(path) {
    return this.#open.has(path);
  }

  /** @param {string} path */
  isLoading(path) {
    return this.#listings.get(path)?.isWhole === false;
  }

  /**
   * @param {string[]} paths
   * @param {boolean} isOpen
   */
  setOpen(paths, isOpen) {
    for (const path of paths) this.#open[isOpen ? "add" : "delete"](path);
    try {
      sessionStorage.setItem(this.#storageKey, JSON.stringify([...this.#open]));
    } catch {
      // Where storage is refused, folders stay open as long as the page.
    }
    this.onchange();
  }

  /** For when the source has changed. What is open is fetched again. */
  forget() {
    this.#listings.clear();
  }

  /**
   * Fetches these folders side by side, rather than each when its parent arrives.
   * @param {string[]} paths
   */
  load(paths) {
    for (const path of paths) this.#listing(path);
  }

  /** Resolves once nothing is on its way. One folder's arrival may start the fetch of an open one within it. */
  async settled() {
    while (this.#fetches.size) await Promise.all(this.#fetches);
  }

  /** The entries of every open folder, from top to bottom. Those that are missing are asked for. */
  rows() {
    /** @type {Row[]} */
    const rows = [];
    /** @type {(path: string, level: number) => void} */
    const add = (path, level) => {
      const [{ entries, total }, parent] = [this.#listing(path), rows.length - 1];
      for (const [index, entry] of entries.entries()) {
        rows.push({ entry, level, position: index + 1, siblings: total, parent });
        if (entry.folder && this.isOpen(entry.path)) add(entry.path, level + 1);
      }
    };
    add("", 1);
    return rows;
  }

  /** @param {string} path */
  #listing(path) {
    let listing = this.#listings.get(path);
    if (!listing) {
      listing = { entries: [], total: 0, isWhole: false };
      this.#listings.set(path, listing);
      const fetching = this.#fetch(path, listing).finally(() => this.#fetches.delete(fetching));
      this.#fetches.add(fetching);
    }
    return listing;
  }

  /**
   * A listing that failed stays, so that it is asked for again only after `forget`.
   * @param {string} path
   * @param {Listing} listing
   */
  async #fetch(path, listing) {
    let cursor = null;
    try {
      do {
        /** @type {Tree} */
        const page = await api.get("tree", { source: this.source, path, limit: PAGE_ENTRIES, cursor });
        cursor = page.next_cursor;
        Object.assign(listing, { entries: listing.entries.concat(page.entries), total: page.total, isWhole: !cursor });
        this.onchange();
      } while (cursor);
    } catch (error) {
      this.onerror(error);
    }
  }

  get #storageKey() {
    return `refscope.folders.${this.source}`;
  }

  /** @returns {string[]} */
  #stored() {
    try {
      return JSON.parse(sessionStorage.getItem(this.#storageKey) ?? "[]");
    } catch {
      return [];
    }
  }
}
