// Better queries, each one click away: for a query that was refused or found nothing, and in a warning.

import { h } from "../shared/dom.js";
import { address, searchAddress } from "./addresses.js";

/** @typedef {{message: string, query: string}} Mend */

/**
 * An answer's warnings, in which each query that is spelled out is a link.
 * @param {{warnings: string[], advice: Mend[]}} answer
 */
export function advisedWarnings({ warnings, advice }) {
  return warnings.map((text) => {
    const query = advice.find(({ message }) => message === text)?.query;
    if (!query) return h("p.notice.warning", null, text);
    const at = text.lastIndexOf(query);
    const link = h("a", { href: addressWith(query) }, query);
    return h("p.notice.warning", null, text.slice(0, at), link, text.slice(at + query.length));
  });
}

/**
 * @param {Mend[]} advice
 * @param {(query: string) => string} addressOf
 */
export function adviceList(advice, addressOf = addressWith) {
  const offers = advice.map(({ message, query }) =>
    h("li", null, h("a.stop", { href: addressOf(query) }, h("code", null, query)), h("span.quiet", null, message)),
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
