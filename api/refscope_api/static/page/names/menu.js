// The menu that a click on a name opens, in the source view and in lists of hits.

import { fill, h } from "../../shared/dom.js";
import { warnings } from "../../shared/summary.js";
import { fileAddress } from "../addresses.js";
import { navigate } from "../router.js";
import { api } from "../session.js";
import { attempt } from "../widgets.js";
import { offersByName } from "./by-name.js";
import { candidateRows, offersBySymbol } from "./by-symbol.js";

/** @import {Line, NameSpan, SymbolInfo, Use} from "./types.js" */

export const NAMES = ".t-name, .t-call";
const MARGIN = 8;
/** @type {Record<string, number | undefined>} */
const STEPS = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 };

/**
 * @param {NameSpan} span
 * @param {Line} line
 * @param {boolean} mayJump whether a local goes straight to its declaration
 * @returns {HTMLElement} the menu
 */
export function openNameMenu(span, line, mayJump) {
  const use = { ...line, ...span.token };
  const body = h("div", null, h("p.quiet", null, `Looking up ${use.name}…`));
  /** @type {HTMLElement} */
  const menu = h("div.symbol-menu", { popover: "auto", role: "dialog", "aria-label": use.name, tabindex: -1 }, body);
  const open = new AbortController();
  // Closing must cancel the lookup at once, or its answer could still jump to a declaration.
  menu.addEventListener("beforetoggle", (event) => event.newState === "closed" && open.abort());
  addEventListener("popstate", () => menu.hidePopover(), { signal: open.signal });
  menu.addEventListener("toggle", (event) => event.newState === "closed" && menu.remove());
  menu.addEventListener(
    "click",
    ({ target }) => target instanceof Element && target.closest("a") && menu.hidePopover(),
  );
  menu.addEventListener("keydown", (event) => moveWithin(menu, event));
  span.closest("main > *")?.append(menu);
  menu.showPopover();
  placeBeside(menu, span);
  menu.focus({ preventScroll: true });
  const growth = new ResizeObserver(() => placeBeside(menu, span));
  growth.observe(menu);
  open.signal.addEventListener("abort", () => growth.disconnect());

  attempt(body, async () => {
    const info = use.language === "cpp" ? await lookUp(use, open.signal) : null;
    // The menu goes with its view, and is not told.
    if (!menu.matches(":popover-open")) return;
    if (mayJump && info?.kind === "local" && info.declared && info.declared.line !== use.line) {
      menu.hidePopover();
      navigate(fileAddress({ ...use, ...info.declared }, use.query));
      return;
    }
    fill(body, contents(use, info, open.signal));
    if (document.activeElement === menu) menu.querySelector("a")?.focus({ preventScroll: true });
  });
  return menu;
}

/**
 * @param {Use} use
 * @param {AbortSignal} signal
 * @returns {Promise<SymbolInfo>}
 */
function lookUp({ source, path, line, before }, signal) {
  return api.get("symbol", { source, path, line, column: [...before].length }, signal);
}

/**
 * @param {Use} use
 * @param {SymbolInfo | null} info
 * @param {AbortSignal} signal
 */
function contents(use, info, signal) {
  const kind = info && h(`span.tag${info.kind ? "" : ".caution"}`, null, info.kind ?? "unresolved");
  return [
    h("div.symbol-head", null, h("code.name", null, info?.qualified_symbol ?? use.name), kind),
    info?.kind
      ? offersBySymbol(use, info, signal)
      : [info && [warnings(info.warnings), candidateRows(use, info)], offersByName(use, signal)],
  ];
}

/**
 * @param {HTMLElement} menu
 * @param {HTMLElement} span
 */
function placeBeside(menu, span) {
  const [word, own] = [span.getBoundingClientRect(), menu.getBoundingClientRect()];
  const [above, below] = [word.top - 2 * MARGIN, innerHeight - word.bottom - 2 * MARGIN];
  // The side does not depend on the menu's height, so late content never moves it from under the pointer.
  const isBelow = below >= Math.min(above, 360);
  const left = Math.max(MARGIN, Math.min(word.left, document.documentElement.clientWidth - own.width - MARGIN));
  menu.style.maxHeight = `${isBelow ? below : above}px`;
  menu.style.left = `${scrollX + left}px`;
  menu.style.top = `${scrollY + (isBelow ? word.bottom + 4 : word.top - own.height - 4)}px`;
}

/**
 * @param {HTMLElement} menu
 * @param {KeyboardEvent} event
 */
function moveWithin(menu, event) {
  // In the comment the arrows scroll, and in a token's field they move the caret.
  const step = event.altKey || menu.querySelector(".comment:focus, input:focus") ? 0 : STEPS[event.key];
  const links = [...menu.querySelectorAll("a")];
  const at = links.findIndex((link) => link.matches(":focus"));
  if (step) links.at((at + step) % links.length)?.focus();
  else if (event.key === "Escape") menu.hidePopover();
  else return;
  event.preventDefault();
}
