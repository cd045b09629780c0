// The callers or the callees of a function.

import { h } from "../../shared/dom.js";
import { pathLabel } from "../../shared/summary.js";
import { plural } from "../../shared/text.js";
import { address, fileAddress } from "../addresses.js";
import { loadTemplates } from "../links.js";
import { navigate, reload } from "../router.js";
import { api, listSources } from "../session.js";
import { failure, field, form, select, sourceSelect, submit, textInput } from "../widgets.js";
import { callTree } from "./tree.js";

const ROOTS_SHOWN = 5;

export async function callsView(parameters, signal) {
  const { name = "", source = "", path = "", line, depth = "1" } = parameters;
  const direction = parameters.direction === "callees" ? "callees" : "callers";
  const [sources] = await Promise.all([listSources(signal), loadTemplates()]);
  const outcome = name && (await walk(direction, { name, source, path, line, depth }, signal));
  const element = h(
    "div.column.wide.calls",
    null,
    h("h1", null, name ? [direction === "callers" ? "Callers of " : "Callees of ", h("code", null, name)] : "Calls"),
    form(
      "fields",
      (values) => navigate(address({ view: "calls", ...values })),
      field("Show", select("direction", ["callers", "callees"], direction)),
      field("Function", textInput("name", name, { required: true, class: "grow" })),
      field("Defined in a path with", textInput("path", path)),
      field("Source", sourceSelect(sources, source)),
      field("Depth", select("depth", ["1", "2", "3", "4", "5"], depth)),
      submit("Walk"),
    ),
    outcome || null,
  );
  return { element, title: name ? `${direction} of ${name}` : "Calls" };
}

async function walk(direction, request, signal) {
  let graph;
  try {
    graph = await api.get(direction, request, signal);
  } catch (error) {
    return failure(error, reload);
  }
  const roots = graph.roots.map((root) =>
    h(
      "div.root",
      null,
      h("b", null, root.qualified_name),
      h("a.place", { href: fileAddress(root) }, pathLabel(root.path), `:${root.line}`),
      root.file_local && h("span.tag", null, "file-local"),
      h("span.tag", null, root.source),
    ),
  );
  const offer = (name) =>
    h("li", null, h("a.stop", { href: address({ view: "calls", direction, ...request, name }) }, h("code", null, name)));
  const count = `${graph.truncated ? "At least " : ""}${plural(graph.sites.length, "call site")}`;
  const dot =
    !api.token && h("a", { href: api.url(direction, { ...request, format: "dot" }), target: "_blank" }, "Graphviz");
  return [
    roots.length > ROOTS_SHOWN
      ? h("details", null, h("summary", null, plural(roots.length, "definition")), roots)
      : roots,
    h("div.summary", null, h("strong.totals", null, count), h("span.quiet", null, `to depth ${graph.depth}`), dot),
    callTree(graph, graph.roots, signal),
    graph.spellings.length > 0 && h("ul.advice", { "aria-label": "Names to try" }, graph.spellings.map(offer)),
  ];
}
