// Makes the counts of a facet of C++ symbols those that a click on them gives.

import { api } from "../session.js";

/** @typedef {{value: string, lines: number}} FacetValue */

const ONE_NAME = /^(?:symbol:[^\s"]+|[\w*?|]+)(?: -?(?:source|path|lang|role|in|kind|resolved):[^\s"]+)*$/;

/**
 * A facet counts the lines where a match is that symbol, but an added `symbol:` may be met anywhere on the line, and
 * `kind:` must hold for each term. They agree on a query for one name. For any other, each narrower query is counted.
 * @template {{query: string, values: FacetValue[], exact: boolean}} Facet
 * @param {Facet} facet
 * @param {(value: string) => string} termOf
 * @param {string | undefined} inFull
 * @param {AbortSignal} signal
 * @returns {Promise<Facet>}
 */
export async function recounted(facet, termOf, inFull, signal) {
  if (ONE_NAME.test(facet.query)) return facet;
  const values = [];
  let { exact } = facet;
  for (const { value } of facet.values) {
    const { total } = await api.get(
      "search",
      { q: `${facet.query} ${termOf(value)}`, limit: 1, exact: inFull },
      signal,
    );
    if (total.lines > 0) values.push({ value, lines: total.lines });
    exact &&= total.exact;
  }
  return { ...facet, exact, values: values.sort((a, b) => b.lines - a.lines) };
}
