// Counts of a query's lines by directory, function and so on. A click narrows the query; the minus sign excludes.

import { pause } from "../../shared/client.js";
import { fill, h } from "../../shared/dom.js";
import { warnings } from "../../shared/summary.js";
import { number } from "../../shared/text.js";
import { address } from "../addresses.js";
import { api } from "../session.js";
import { attempt, bar, button } from "../widgets.js";

const FIRST_VALUES = 6;
const SETTLING_TIME = 200;
// Source leads: with several releases indexed, choosing one is the first step.
const FACETS = [
  { by: "source", title: "Source" },
  { by: "qualified_symbol", title: "Resolves to" },
  { by: "directory", title: "Directory" },
  { by: "function", title: "Function" },
  { by: "symbol", title: "Symbol" },
  { by: "role", title: "Role" },
  { by: "kind", title: "Kind" },
  { by: "language", title: "Language" },
  { by: "builds", title: "Builds" },
  { by: "under", title: "Case label" },
];

export function facetPanel(page, { context, exact: inFull }, signal) {
  const sections = FACETS.map((facet) => h("div.facet", { "data-by": facet.by }));
  const panel = h(
    "details.facets",
    { open: matchMedia("(min-width: 860px)").matches, tabindex: -1 },
    h("summary", null, "Narrow"),
    sections,
  );

  // One at a time, and only once typing has settled, so that facets never hold up the next search.
  async function load() {
    await pause(SETTLING_TIME, signal);
    for (const [index, facet] of FACETS.entries()) await draw(sections[index], facet, FIRST_VALUES);
  }

  async function draw(section, facet, limit) {
    const request = { q: page.query, by: facet.by, limit, exact: inFull, narrow: true };
    const answer = await api.get("facets", request, signal);
    if (!answer.values.length) return;
    // A value that every line has narrows nothing, and makes way for those that do.
    if (answer.values.length === 1 && answer.values[0].lines === page.total.lines) panel.append(section);
    const most = answer.values.reduce((top, { lines }) => Math.max(top, lines), 1);
    const showMore = () => attempt(section, () => draw(section, facet, Math.min(limit * 5, 1000)));
    fill(
      section,
      h("h2", null, facet.title, !answer.exact && h("span.inexact", null, " (lower bounds)")),
      warnings(answer.warnings.filter((text) => !page.warnings.includes(text))),
      h(
        "ul",
        null,
        answer.values.map((value) => row(value, most, answer.exact)),
      ),
      answer.truncated &&
        (limit < 1000
          ? button("more", showMore, { "aria-label": `More of ${facet.title}` })
          : h("p.quiet", null, "and more")),
    );
  }

  // A value that no query can single out is still counted, but is no link.
  function row({ value, narrowing, ...counted }, most, isFacetExact) {
    const { query, without, lines, exact } = narrowing ?? { ...counted, exact: isFacetExact };
    const href = (q) => address({ q, context });
    const label = value || "(top level)";
    return h(
      "li",
      null,
      h(
        query ? "a.value" : "span.value",
        { href: query && href(query), title: label },
        bar(Math.min(lines / most, 1)),
        h("span.name", null, h("bdi", null, label)),
        h("span.count", null, number(lines), !(exact && isFacetExact) && "+"),
      ),
      without &&
        h("a.exclude", { href: href(without), title: `Exclude ${label}`, "aria-label": `Exclude ${label}` }, "−"),
    );
  }

  panel.addEventListener("toggle", () => attempt(panel.appendChild(h("div")), load), { once: true });
  return h("aside", { "aria-label": "Facets" }, panel);
}
