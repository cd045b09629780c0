// Lets the names on a row of a hit list open their menu, by a click or by the `s` key.

import { NAMES, openNameMenu } from "./menu.js";

/** @import {Line, NameSpan} from "./types.js" */

/**
 * @param {HTMLElement} row
 * @param {Line} line
 */
export function offerNames(row, line) {
  const names = () => /** @type {NameSpan[]} */ ([...row.querySelectorAll(NAMES)]);

  /**
   * @param {NameSpan} span
   * @param {boolean} mayJump false for the key, which has to pass locals on its way along the line
   */
  function offer(span, mayJump) {
    const menu = openNameMenu(span, line, mayJump);
    menu.addEventListener("keydown", (event) => {
      if (!isNameKey(event)) return;
      menu.hidePopover();
      const all = names();
      offer(all[(all.indexOf(span) + 1) % all.length], false);
    });
  }

  row.classList.add("has-names");
  row.addEventListener("click", (event) => {
    const span = names().find((name) => name === event.target);
    if (!span || !getSelection()?.isCollapsed) return;
    event.preventDefault();
    row.querySelector("a")?.focus({ preventScroll: true });
    offer(span, true);
  });
  row.addEventListener("keydown", (event) => {
    const span = isNameKey(event) && (names().find((name) => name.closest("mark")) ?? names()[0]);
    if (span) offer(span, false);
  });
}

/** @param {KeyboardEvent} event */
function isNameKey({ key, ctrlKey, metaKey, altKey, target }) {
  return key === "s" && !(ctrlKey || metaKey || altKey || target instanceof HTMLInputElement);
}
