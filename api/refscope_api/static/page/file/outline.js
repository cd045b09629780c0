// A file's functions, with a filter. The one at the reader's place is marked.

import { fill, h } from "../../shared/dom.js";
import { plural } from "../../shared/text.js";
import { fileAddress } from "../addresses.js";

const MOST_ENTRIES = 2000;

export function outlinePanel(file, query) {
  const list = h("div.entries");
  const links = new Map();
  let marked;

  function draw(filter) {
    const entries = file.outline.filter((entry) => entry.qualified_name.toLowerCase().includes(filter.toLowerCase()));
    links.clear();
    for (const entry of entries.slice(0, MOST_ENTRIES)) {
      const href = fileAddress({ ...file, line: entry.line }, query);
      links.set(entry, h("a", { href, title: entry.qualified_name }, entry.name));
    }
    const left = entries.length - links.size;
    fill(list, [...links.values()], left > 0 && h("p.quiet", null, `${plural(left, "more function")}: use the filter`));
  }

  function markLine(line) {
    const link = links.get(functionAt(file, line));
    if (link === marked) return;
    marked?.removeAttribute("aria-current");
    marked = link;
    link?.setAttribute("aria-current", "location");
    if (link && !list.matches(":hover")) list.scrollTop = link.offsetTop - list.clientHeight / 3;
  }

  draw("");
  const filter = h("input", {
    type: "search",
    "aria-label": "Filter the outline",
    placeholder: "Filter",
    oninput: () => draw(filter.value),
    onkeydown: (event) => event.key === "Enter" && list.querySelector("a")?.click(),
  });
  const summary = h("summary", null, plural(file.outline.length, "function"));
  const details = h("details", { open: matchMedia("(min-width: 860px)").matches }, summary, filter, list);
  return { element: h("nav.outline", { "aria-label": "Outline" }, details), markLine };
}

export function functionAt({ outline }, line) {
  return outline.findLast(({ start, end }) => start <= line && line <= end);
}
