// A source's folders, by ARIA's pattern for a tree. The focus stays on the tree itself.
//
// The rows are a flat list of one height, of which only those near the screen are drawn. So a folder of any size opens
// at once, and each row states the level and the position that nesting would otherwise give it.

import { fill, h } from "../../shared/dom.js";
import { navigate } from "../router.js";
import { entryAddress, lineage } from "./address.js";
import { Folders } from "./folders.js";
import { treeKeys } from "./tree-keys.js";

/** @import {Row} from "./folders.js" */
/** @import {Entry} from "./types.js" */

const ROW_HEIGHT = 22;
const SPARE_ROWS = 20;
const EXTENSION = /\.\w{1,5}$/;

export class FolderTree {
  /** @type {Row[]} */
  rows = [];
  // The keys, as `keyOf` gives them, of the row that the arrows are on and of what the view shows.
  #active = "";
  #current = "";
  #scroll = 0;
  #body = h("div.tree-rows", { role: "none" });

  /**
   * @param {string} source
   * @param {(error: unknown) => void} onerror
   */
  constructor(source, onerror) {
    this.folders = new Folders(source, () => this.#update(), onerror);
    const attributes = {
      role: "tree",
      "aria-label": `Files of ${source}`,
      tabindex: 0,
      onkeydown: treeKeys(this),
      onscroll: () => {
        this.#scroll = this.element.scrollTop;
        this.#draw();
      },
    };
    /** @type {HTMLElement} */
    this.element = h("div.folder-tree", attributes, this.#body);
    this.element.style.setProperty("--row", `${ROW_HEIGHT}px`);
    new ResizeObserver(() => this.#draw()).observe(this.element);
  }

  /** The index of the row that the arrows are on. */
  get active() {
    const index = this.rows.findIndex(({ entry }) => keyOf(entry) === this.#active);
    return Math.max(index, 0);
  }

  get rowsOnScreen() {
    return Math.floor(this.element.clientHeight / ROW_HEIGHT);
  }

  /**
   * Opens the folders down to a file or a folder, and brings it on screen if it is not.
   * @param {{path: string, folder: boolean}} entry
   */
  async reveal(entry) {
    const key = keyOf(entry);
    const around = lineage(entry.path).slice(0, entry.folder ? undefined : -1);
    this.#active = this.#current = key;
    this.folders.load(around);
    this.folders.setOpen(around, true);
    // An element forgets how far it was scrolled when it moves to another view.
    this.element.scrollTop = this.#scroll;
    await this.folders.settled();
    const [top, { scrollTop, clientHeight }] = [this.active * ROW_HEIGHT, this.element];
    const isOffScreen = top < scrollTop || top + ROW_HEIGHT > scrollTop + clientHeight;
    if (this.#active === key && isOffScreen) this.element.scrollTop = top - clientHeight / 3;
    this.#draw();
  }

  /** @param {number} index */
  moveTo(index) {
    const at = Math.max(0, Math.min(index, this.rows.length - 1));
    const [top, { scrollTop, clientHeight }] = [at * ROW_HEIGHT, this.element];
    this.#active = keyOf(this.rows[at].entry);
    this.element.scrollTop = Math.min(top, Math.max(scrollTop, top + ROW_HEIGHT - clientHeight));
    this.#draw();
  }

  /**
   * Opens a file, or opens or closes a folder.
   * @param {Entry} entry
   */
  choose(entry) {
    this.#active = keyOf(entry);
    if (entry.folder) this.folders.setOpen([entry.path], !this.folders.isOpen(entry.path));
    else navigate(entryAddress(this.folders.source, entry));
  }

  #update() {
    this.rows = this.folders.rows();
    this.#body.style.height = `${this.rows.length * ROW_HEIGHT}px`;
    this.element.ariaBusy = String(this.folders.isLoading(""));
    this.#draw();
  }

  #draw() {
    const first = Math.max(0, Math.floor(this.element.scrollTop / ROW_HEIGHT) - SPARE_ROWS);
    const near = Array.from({ length: this.rowsOnScreen + 2 * SPARE_ROWS }, (_, offset) => first + offset);
    const { active } = this;
    const drawn = [...new Set([...near, active])].filter((index) => index < this.rows.length).sort((a, b) => a - b);
    fill(
      this.#body,
      drawn.map((index) => this.#item(index, index === active)),
    );
    if (drawn.length) this.element.setAttribute("aria-activedescendant", `tree-row-${active}`);
    else this.element.removeAttribute("aria-activedescendant");
  }

  /**
   * It is a link, so that it can be opened in another tab.
   * @param {number} index
   * @param {boolean} isActive
   */
  #item(index, isActive) {
    const { entry, level, position, siblings } = this.rows[index];
    const attributes = {
      id: `tree-row-${index}`,
      role: "treeitem",
      href: entryAddress(this.folders.source, entry),
      title: entry.name,
      "aria-label": entry.name,
      tabindex: -1,
      "aria-level": level,
      "aria-posinset": position,
      "aria-setsize": siblings,
      "aria-selected": String(keyOf(entry) === this.#current),
      "aria-expanded": entry.folder && String(this.folders.isOpen(entry.path)),
      "aria-busy": entry.folder && String(this.folders.isLoading(entry.path)),
      onmousedown: (/** @type {MouseEvent} */ event) => event.button === 0 && event.preventDefault(),
      onclick: (/** @type {MouseEvent} */ event) => {
        if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
        event.preventDefault();
        this.element.focus({ preventScroll: true });
        this.choose(entry);
      },
    };
    const item = h(isActive ? "a.active" : "a", attributes, nameParts(entry));
    item.style.setProperty("--index", index);
    item.style.setProperty("--level", level);
    return item;
  }
}

/**
 * A name that is too long loses its middle, as often only the extension tells a file from its neighbour.
 * @param {Entry} entry
 */
function nameParts({ name, folder }) {
  const extension = (!folder && EXTENSION.exec(name)?.[0]) || "";
  return [h("span", null, name.slice(0, name.length - extension.length)), h("span.extension", null, extension)];
}

/**
 * A source that was put together from listings may have a file and a folder of one path.
 * @param {{path: string, folder: boolean}} entry
 */
function keyOf({ path, folder }) {
  return folder ? `${path}/` : path;
}
