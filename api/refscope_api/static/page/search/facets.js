// Counts of a query's lines by directory, function and so on. A click narrows the query; the minus sign excludes.

import { pause } from "../../shared/client.js";
import { fill, h } from "../../shared/dom.js";
import { warnings } from "../../shared/summary.js";
import { number, term } from "../../shared/text.js";
import { address } from "../addresses.js";
import { symbolTerm } from "../names/queries.js";
import { api } from "../session.js";
import { attempt, bar, button } from "../widgets.js";
import { recounted } from "./recount.js";

const FIRST_VALUES = 6;
const SETTLING_TIME = 200;
// Source leads: with several releases indexed, choosing one is the first step.
const FACETS = [
  { by: "source", title: "Source", field: "source" },
  { by: "qualified_symbol", title: "Resolves to", field: "symbol", isResolved: true },
  { by: "directory", title: "Directory", field: "path" },
  { by: "function", title: "Function", field: "in" },
  { by: "symbol", title: "Symbol", field: "ref" },
  { by: "role", title: "Role", field: "role" },
  { by: "kind", title: "Kind", field: "kind", isResolved: true },
  { by: "language", title: "Language", field: "lang" },
  { by: "builds", title: "Builds", field: "builds" },
  { by: "under", title: "Case label", field: "under" },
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
    let answer = await api.get("facets", { q: page.query, by: facet.by, limit, exact: inFull }, signal);
    if (facet.isResolved) answer = await recounted(answer, (value) => narrowing(facet, value)[0], inFull, signal);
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
        answer.values.map((value) => row(facet, value, most, answer.exact)),
      ),
      answer.truncated &&
        (limit < 1000
          ? button("more", showMore, { "aria-label": `More of ${facet.title}` })
          : h("p.quiet", null, "and more")),
    );
  }

  function row(facet, { value, lines }, most, exact) {
    const [only, without] = narrowing(facet, value);
    const href = (terms) =>
      address({ q: ` ${page.query} `.includes(` ${terms} `) ? page.query : `${page.query} ${terms}`, context });
    const label = value || "(top level)";
    return h(
      "li",
      null,
      h(
        "a.value",
        { href: href(only), title: label },
        bar(lines / most),
        h("span.name", null, h("bdi", null, label)),
        h("span.count", null, number(lines), !exact && "+"),
      ),
      without &&
        h("a.exclude", { href: href(without), title: `Exclude ${label}`, "aria-label": `Exclude ${label}` }, "−"),
    );
  }

  panel.addEventListener("toggle", () => attempt(panel.appendChild(h("div")), load), { once: true });
  return h("aside", { "aria-label": "Facets" }, panel);
}

/** The terms that keep only a value's lines, and the term that leaves them out. */
function narrowing({ by, field }, value) {
  if (by === "directory") {
    const below = value ? `${term(field, `${value}/`)}*` : null;
    return below ? [`${below} -${below}/*`, `-${below}`] : ["-path:*/*", null];
  }
  const only = by === "qualified_symbol" ? symbolTerm(field, value) : term(field, value);
  return [only, `-${only}`];
}
