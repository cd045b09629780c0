// Call sites as a tree. A site that leads on can be opened, which asks the server for one more level.

import { fill, h } from "../../shared/dom.js";
import { warnings } from "../../shared/summary.js";
import { plural, term } from "../../shared/text.js";
import { bareRow } from "../hits/row.js";
import { api } from "../session.js";
import { attempt, button } from "../widgets.js";

const SITES_AT_ONCE = 200;
const TARGETS_AT_ONCE = 10;

/** `ancestors` are the definitions above the graph's first level, by which cycles are known. */
export function callTree(graph, ancestors, signal) {
  const children = Map.groupBy(graph.sites, (site) => site.parent);
  const { direction } = graph;
  const spansSources = new Set([...graph.roots, ...graph.sites].map(({ source }) => source)).size > 1;

  function level(sites, above) {
    return h(
      "ul.tree",
      null,
      inBatches(sites, SITES_AT_ONCE, "call site", (site) => node(site, above)),
    );
  }

  function node(site, above) {
    const onward = site.leads_to.filter((target) => !above.some((ancestor) => isSame(ancestor, target)));
    const known = children.get(site.id);
    const isCycle = site.cycle || onward.length < site.leads_to.length;
    const label =
      direction === "callers"
        ? (site.qualified_function ?? site.function ?? "outside functions")
        : site.callees.join(", ");
    const branch = h("div.branch", { hidden: !known }, known && level(known, [...above, ...onward]));
    const leadsOn = known || (onward.length > 0 && (site.more || site.repeated));
    const toggle =
      leadsOn &&
      h("button.fold", {
        type: "button",
        "aria-expanded": String(!branch.hidden),
        "aria-label": `${direction} of ${label}`,
      });

    const setOpen = (isOpen) => {
      if (!toggle) return;
      branch.hidden = !isOpen;
      toggle.ariaExpanded = String(isOpen);
      if (isOpen && !branch.firstChild)
        fill(branch, h("ul.tree", null, inBatches(onward, TARGETS_AT_ONCE, "definition", fetched)));
    };
    const fetched = (target) => {
      const slot = h("div", null, h("p.quiet", null, "Loading…"));
      attempt(slot, async () => {
        const { qualified_name: name, source, path, line } = target;
        fill(
          slot,
          callTree(await api.get(direction, { name, source, path, line }, signal), [...above, target], signal),
        );
      });
      return h("li", null, onward.length > 1 && h("p.quiet", null, `${target.qualified_name} in ${target.path}`), slot);
    };
    if (toggle) toggle.addEventListener("click", () => setOpen(branch.hidden));

    const query = site.callees.length === 1 ? term("ref", site.callees[0]) : null;
    const title = h(
      "div.caller",
      null,
      toggle || h("span.leaf"),
      h("b", null, label),
      site.virtual && h("span.tag", { title: "Which override runs depends on the object" }, "virtual"),
      site.calls.some((call) => call.name_only && !call.virtual) &&
        h("span.tag.caution", { title: "Only the name ties this call to the function" }, "name only"),
      site.calls.map((call) => call.unlisted > 0 && h("span.tag", null, `${plural(call.unlisted, "target")} not listed`)),
      spansSources && site.parent === null && h("span.tag", null, site.source),
      isCycle && h("span.tag", null, "cycle"),
      h("span.place", { title: `${site.source}: ${site.path}` }, site.path.split("/").at(-1)),
    );
    const row = bareRow(site, query);
    const head = h("div.site", { onexpand: () => setOpen(true), oncollapse: () => setOpen(false) }, title, row);
    return h("li", null, head, branch);
  }

  const first = children.get(null) ?? [];
  const cut =
    graph.truncated && !graph.warnings.length ? ["A limit cut this walk short: there are more call sites."] : [];
  return [
    warnings([...graph.warnings, ...cut]),
    first.length ? level(first, ancestors) : h("p.quiet", null, `No ${direction}.`),
  ];
}

function inBatches(items, size, noun, draw) {
  const rest = items.slice(size);
  const more = h(
    "li.more",
    null,
    button(plural(rest.length, `more ${noun}`), () => more.replaceWith(...inBatches(rest, size, noun, draw))),
  );
  return [...items.slice(0, size).map(draw), ...(rest.length ? [more] : [])];
}

function isSame(one, other) {
  return one.source === other.source && one.path === other.path && one.line === other.line;
}
