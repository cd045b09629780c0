// Better queries, each one click away: for a query that was refused, and for one that found nothing.

import { h } from "../shared/dom.js";
import { address, searchAddress } from "./addresses.js";

/** @param {{message: string, query: string}[]} advice */
export function adviceList(advice) {
  const offers = advice.map(({ message, query }) =>
    h("li", null, h("a.stop", { href: addressWith(query) }, h("code", null, query)), h("span.quiet", null, message)),
  );
  return h("ul.advice", { "aria-label": "Queries to try" }, offers);
}

/**
 * The view on screen with another query, or a search if this view takes none.
 * @param {string} q
 */
function addressWith(q) {
  const parameters = Object.fromEntries(new URLSearchParams(location.search));
  return "q" in parameters ? address({ ...parameters, q }) : searchAddress(q);
}
