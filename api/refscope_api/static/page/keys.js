// Keys that work all over the page. The source view and the search box add their own.

import { focusTree } from "./browse/pane.js";
import { openQuickOpen } from "./browse/quick-open.js";

const STOPS = "main .stop";

export function listenForKeys(box) {
  document.addEventListener("keydown", (event) => {
    if (event.key === "p" && (event.ctrlKey || event.metaKey) && !event.altKey && !event.shiftKey) {
      event.preventDefault();
      openQuickOpen();
    }
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    const { key, target } = event;
    if (target === box.input && key === "Escape") box.input.blur();
    else if (target.matches("input, textarea, select")) return;
    else if (key === "/" || key === "Escape") focusBox(box, key === "/");
    else if (key === "t") openQuickOpen();
    else if (key === "f" && (focusFacets() || focusTree()));
    else if (key === "ArrowDown" && target === document.body && scrollY === 0 && focusFirstHit());
    else if (!target.matches(STOPS)) return;
    else if (key === "ArrowDown") neighbour(target, 1)?.focus();
    else if (key === "ArrowUp") (neighbour(target, -1) ?? box.input).focus();
    else if (key === "ArrowRight") target.dispatchEvent(new Event("expand", { bubbles: true }));
    else if (key === "ArrowLeft") target.dispatchEvent(new Event("collapse", { bubbles: true }));
    else return;
    event.preventDefault();
  });
}

export function focusFirstHit() {
  const [first] = stops();
  first?.focus();
  return first !== undefined;
}

export function focusFacets() {
  const panel = document.querySelector("main .facets");
  if (!panel) return false;
  panel.open = true;
  panel.focus();
  return true;
}

function focusBox(box, select) {
  box.input.focus();
  if (select) box.input.select();
}

function stops() {
  return [...document.querySelectorAll(STOPS)].filter((stop) => !stop.closest("[hidden]"));
}

function neighbour(stop, step) {
  const all = stops();
  return all[all.indexOf(stop) + step];
}
