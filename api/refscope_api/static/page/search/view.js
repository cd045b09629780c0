// The results of a query.

import { h } from "../../shared/dom.js";
import { totals, understood } from "../../shared/summary.js";
import { address, callsAddress, entityAddress } from "../addresses.js";
import { advisedWarnings } from "../advice.js";
import { HitList } from "../hits/list.js";
import { focusFacets } from "../keys.js";
import { loadTemplates } from "../links.js";
import { api } from "../session.js";
import { copyButtons } from "./copy.js";
import { noHits } from "./empty.js";
import { facetPanel } from "./facets.js";

const CONTEXT_LINES = 2;
const ONE_NAME = /^(?:(?:def|call|entity|builds|symbol):(?:::)?)?([A-Za-z_][\w.]*(?:::\w+)*)((?: -?(?:source|path|lang|role|in):\S+)*)$/;

export async function searchView({ q, context, exact }, signal) {
  const request = { q, context, explain: false, merge: true };
  const [page] = await Promise.all([api.get("search", { ...request, exact }, signal), loadTemplates()]);
  const hasHits = page.hits.length > 0 || page.next_cursor !== null;
  const count = totals(page.total);
  const contextLink = h(
    "a.button",
    { href: address({ q, context: context ? null : CONTEXT_LINES }) },
    context ? "Hide context" : "Context",
  );
  const summary = h(
    "div.summary",
    null,
    hasHits && h("button.button.skip", { type: "button", onclick: focusFacets }, "Skip to the facets"),
    h("h1", null, count),
    !page.total.exact && !exact && h("a.button", { href: address({ q, context, exact: true }) }, "Count all"),
    understood(page.query),
    h("span.quiet", null, `${Math.max(1, Math.round(page.took_ms))} ms`),
    hasHits && h("span.actions", null, viewsOfName(page), contextLink, copyButtons(page, signal)),
  );
  const body = hasHits ? new HitList(request, page, signal, { endless: true }).element : noHits(q, page, signal);
  const results = h("div.results", null, advisedWarnings(page), body);
  return {
    element: h("div.search", null, summary, results, hasHits && facetPanel(page, { context, exact }, signal)),
    title: q,
    announcement: count.textContent,
  };
}

function viewsOfName({ query, hits }) {
  const [, name, filters] = ONE_NAME.exec(query) ?? [];
  if (!name) return null;
  const source = / source:([\w.-]+)(?: |$)/.exec(filters)?.[1];
  const isCalled = hits.some(({ matches }) => matches.some(({ role }) => role === "call"));
  return [
    h("a.button", { href: entityAddress(name, source) }, "Entity"),
    isCalled && h("a.button", { href: callsAddress(name, source) }, "Callers"),
  ];
}
