// The keys of ARIA's pattern for a tree.

/** @import {FolderTree} from "./tree.js" */

const TYPING_MILLISECONDS = 700;

/**
 * @param {FolderTree} tree
 * @returns {(event: KeyboardEvent) => void}
 */
export function treeKeys(tree) {
  let [typed, typedAt] = ["", -Infinity];

  /**
   * Goes to the next name that starts with what was typed. One letter, again and again, steps through its names.
   * @param {KeyboardEvent} event
   */
  function typeAhead({ key, timeStamp }) {
    typed = (timeStamp - typedAt < TYPING_MILLISECONDS ? typed : "") + key.toLowerCase();
    typedAt = timeStamp;
    const isOneLetter = new Set(typed).size === 1;
    const [start, from] = isOneLetter ? [typed[0], tree.active + 1] : [typed, tree.active];
    const fits = tree.rows.map(({ entry }) => entry.name.toLowerCase().startsWith(start));
    const found = fits.includes(true, from) ? fits.indexOf(true, from) : fits.indexOf(true);
    if (found >= 0) tree.moveTo(found);
  }

  return (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || !tree.rows.length) return;
    const [{ key }, { active, rows, rowsOnScreen }] = [event, tree];
    const { entry, parent } = rows[active];
    const isOpen = entry.folder && tree.folders.isOpen(entry.path);
    /** @type {Record<string, number>} */
    const targets = {
      ArrowDown: active + 1,
      ArrowUp: active - 1,
      ArrowRight: rows[active + 1]?.parent === active ? active + 1 : active,
      ArrowLeft: parent < 0 ? active : parent,
      PageDown: active + rowsOnScreen,
      PageUp: active - rowsOnScreen,
      Home: 0,
      End: rows.length - 1,
    };
    const toggles = entry.folder && key === (isOpen ? "ArrowLeft" : "ArrowRight");
    if (toggles || key === "Enter" || key === " ") tree.choose(entry);
    else if (key in targets) tree.moveTo(targets[key]);
    else if (key.length === 1 && key !== "/") typeAhead(event);
    else return;
    event.preventDefault();
  };
}
