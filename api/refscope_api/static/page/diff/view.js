// A query's hits in two sources, side by side, with summaries by function and by symbol.

import { h } from "../../shared/dom.js";
import { understood } from "../../shared/summary.js";
import { number, plural } from "../../shared/text.js";
import { address } from "../addresses.js";
import { advisedWarnings } from "../advice.js";
import { loadTemplates } from "../links.js";
import { navigate, reload } from "../router.js";
import { api, listSources } from "../session.js";
import { failure, field, form, select, submit, textInput } from "../widgets.js";
import { byFunction, bySymbol, sideBySide, tally } from "./tables.js";

const FIRST_LIMIT = 200;
const LAYOUTS = [
  ["", "Side by side", sideBySide],
  ["function", "By function", byFunction],
  ["symbol", "By symbol", bySymbol],
];

export async function diffView(parameters, signal) {
  const { old, new: recent, q = "", limit = FIRST_LIMIT } = parameters;
  const [sources] = await Promise.all([listSources(signal), loadTemplates()]);
  const names = sources.map(({ name }) => name);
  const [earlier, latest] = likelyPair(sources);
  const only = parameters.by === "symbol" ? "symbols" : "functions";
  const outcome = old && recent && q && (await compare(parameters, { old, new: recent, q, limit, only }, signal));
  const element = h(
    "div.column.wide.diff",
    null,
    h("h1", null, "Diff"),
    h(
      "p.quiet",
      null,
      "What a query finds in one source and not in another. Reformatted and shifted lines are no change.",
    ),
    form(
      "fields",
      (values) => navigate(address({ view: "diff", ...values, by: parameters.by })),
      field("Old", select("old", names, old ?? earlier, { required: true })),
      field("New", select("new", names, recent ?? latest, { required: true })),
      field("Query", textInput("q", q, { required: true, class: "grow", placeholder: "G_* role:case in:select*" })),
      submit("Compare"),
    ),
    names.length < 2 &&
      h("p.quiet", null, "A diff needs two sources. ", h("a", { href: address({ view: "sources" }) }, "Add one.")),
    outcome || null,
  );
  return { element, title: q ? `Diff of ${q}` : "Diff" };
}

// The last two by name, as releases are numbered. A source of listings is seldom worth comparing.
function likelyPair(sources) {
  const trees = sources.filter(({ files, partial_files: partial }) => partial < files);
  const names = (trees.length > 1 ? trees : sources).map(({ name }) => name);
  return names.sort((a, b) => a.localeCompare(b, "en", { numeric: true })).slice(-2);
}

async function compare(parameters, request, signal) {
  let diff;
  try {
    diff = await api.get("diff", request, signal);
  } catch (error) {
    return failure(error, reload);
  }
  const layout = LAYOUTS.find(([key]) => key === parameters.by) ?? LAYOUTS[0];
  const whole = { ...parameters, path: null, function: null };
  const tabs = LAYOUTS.map(([by, label]) =>
    h("a.button", { href: address({ ...whole, by }), "aria-current": by === layout[0] && "page" }, label),
  );
  const { total } = diff;
  const more = h("a", { href: address({ ...parameters, limit: request.limit * 5 }) }, "Show more.");
  const counts = h(
    "span.totals",
    null,
    h("strong", null, `${plural(total.old_lines, "line")} → ${number(total.new_lines)}`),
    " ",
    tally(total),
  );
  return [
    h("div.summary", null, counts, understood(diff.query), h("nav.actions", { "aria-label": "Layout" }, tabs)),
    advisedWarnings(diff),
    diff.truncated && h("p", null, more),
    total.added + total.removed + total.moved > 0
      ? layout[2](diff, parameters)
      : total.old_lines + total.new_lines > 0 && h("p", null, "Nothing changed."),
  ];
}
