// Hits as options of the combobox, in one group for each function of each file.

import { code, commonIndent } from "../shared/code.js";
import { h } from "../shared/dom.js";
import { pathLabel } from "../shared/summary.js";
import { listed } from "../shared/text.js";

const OPCODES_SHOWN = 3;

export function hitGroups(box, hits, choose) {
  const groups = [];
  let previous;
  for (const hit of hits) {
    const isNewFile = hit.source !== previous?.source || hit.path !== previous.path;
    if (isNewFile || hit.qualified_function !== previous.qualified_function || hit.function !== previous.function) {
      groups.push(group(hit, isNewFile));
    }
    const text = code(hit.text, hit.language, {
      matches: hit.matches,
      indent: commonIndent([hit.text]),
      limit: 120,
      expandable: false,
    });
    const builds = hit.builds?.length > 0 && h("small", null, `builds ${listed(hit.builds, OPCODES_SHOWN)}`);
    groups.at(-1).append(box.option("hit", () => choose(hit), h("span.number", null, hit.line), text, builds));
    previous = hit;
  }
  return groups;
}

function group(hit, isNewFile) {
  const name = hit.qualified_function ?? hit.function;
  const origin = h("small", null, hit.partial ? `${hit.source} (listing)` : hit.source);
  return h(
    "div",
    { role: "group", "aria-label": name ? `${name} in ${hit.path}` : hit.path },
    isNewFile && h("div.file", { "aria-hidden": "true" }, pathLabel(hit.path), origin),
    h("div.function", { "aria-hidden": "true" }, name),
  );
}
