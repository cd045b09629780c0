// The queries that the server offers in place of the one asked, as options of the combobox.

import { h } from "../shared/dom.js";

/**
 * `scope` is the host page's own term. It stays out of the box, and a query that would change it is not offered.
 * @param {import("../shared/combobox.js").Combobox} box
 * @param {{message: string, query: string}[]} advice
 * @param {string} scope
 */
export function adviceOptions(box, advice, scope) {
  return advice
    .filter(({ query }) => `${query} `.includes(scope))
    .map(({ message, query }) => {
      const typed = `${query} `.replace(scope, "").slice(0, -1);
      const label = [h("code", { title: typed }, h("bdi", null, typed)), h("small", null, message)];
      return box.option("completion", () => box.complete(typed, ""), label);
    });
}
