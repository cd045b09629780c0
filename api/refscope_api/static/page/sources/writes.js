// Requests that change the store. Unlike a search, one goes on when its view is left, and its failure still matters.

import { isAbort } from "../../shared/client.js";
import { fill, h } from "../../shared/dom.js";
import { button, failure } from "../widgets.js";

/** @type {Set<unknown>} */
const underWay = new Set();

/**
 * Runs `work`, unless the same `request` is still under way, as after a double click.
 * If it fails, `slot` shows why: above whatever view is on screen, if its own has been left.
 * @param {unknown} request
 * @param {HTMLElement} slot
 * @param {() => Promise<unknown>} work
 * @param {() => unknown} again what "Try again" does, where that is not the same work
 */
export async function attemptWrite(request, slot, work, again = () => attemptWrite(request, slot, work)) {
  if (underWay.has(request)) return;
  fill(slot);
  underWay.add(request);
  try {
    await work();
  } catch (error) {
    if (!isAbort(/** @type {Error} */ (error))) showFailure(slot, error, again);
  } finally {
    underWay.delete(request);
  }
}

/**
 * @param {HTMLElement} slot
 * @param {unknown} error
 * @param {() => unknown} again
 */
function showFailure(slot, error, again) {
  const notice = failure(error, () => {
    shown.remove();
    again();
  });
  const dismiss = button("Dismiss", () => shown.remove());
  const heading = h("b", null, "A change to the sources failed.");
  /** @type {HTMLElement} */
  const shown = slot.isConnected ? notice : h("div.left-behind", null, heading, notice, dismiss);
  (slot.isConnected ? slot : document.querySelector("header"))?.append(shown);
}
