// Requests that change the store. Unlike a search, one goes on when its view is left, and its failure still matters.

import { isAbort } from "../../shared/client.js";
import { fill, h } from "../../shared/dom.js";
import { attempt, button } from "../widgets.js";

/** @type {Set<unknown>} */
const underWay = new Set();

/**
 * Runs `work`, unless the same `request` is still under way, as after a double click.
 * If it fails, `slot` shows why: above whatever view is on screen, if its own has been left.
 * @param {unknown} request
 * @param {HTMLElement} slot
 * @param {() => Promise<unknown>} work
 */
export function attemptWrite(request, slot, work) {
  if (underWay.has(request)) return;
  const outcome = h("div");
  fill(slot, outcome);
  attempt(outcome, async () => {
    underWay.add(request);
    try {
      await work();
    } catch (error) {
      if (!outcome.isConnected && !isAbort(/** @type {Error} */ (error))) showAboveView(outcome);
      throw error;
    } finally {
      underWay.delete(request);
    }
  });
}

/** @param {HTMLElement} outcome */
function showAboveView(outcome) {
  const dismiss = button("Dismiss", () => banner.remove());
  const banner = h("div.left-behind", null, h("b", null, "A change to the sources failed."), outcome, dismiss);
  document.querySelector("header")?.append(banner);
}
