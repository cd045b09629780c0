// One row of a hit list: the line's number and text, and what is known about it.

import { code, commonIndent } from "../../shared/code.js";
import { h } from "../../shared/dom.js";
import { listed } from "../../shared/text.js";
import { entityAddress, fileAddress } from "../addresses.js";
import { outsideLinks } from "../links.js";
import { offerNames } from "../names/rows.js";
import { sourceNames } from "./sources.js";

const LABELS_SHOWN = 3;
const LABELS_IN_TITLE = 40;

/** A click on the row opens the line, unless it ends a selection or is on a C++ name. */
export function lineRow(selector, place, query, text, ...extras) {
  const link = h("a.number", { href: fileAddress(place, query) }, place.line);
  const onclick = (event) =>
    !event.defaultPrevented && !event.target.closest("a, button") && getSelection().isCollapsed && link.click();
  const row = h(`div.row.${selector}`, { "data-line": place.line }, link, h("span.text", null, text), extras);
  if (place.language === "cpp" && !place.partial) offerNames(row, { ...place, query });
  row.addEventListener("click", onclick);
  return row;
}

/** `above` is the line just before it, if that is on show: the labels of an arm are not repeated down its lines. */
export function hitRow(hit, query, { indent = 0, state, above } = {}) {
  const text = code(hit.text, hit.language, { matches: hit.matches, indent, state });
  const links = outsideLinks({ ...hit, column: (hit.matches[0]?.start ?? 0) + 1 });
  const notes = h("span.notes", null, bindings(hit, query), labels("builds", hit, above), labels("under", hit, above));
  const extras = [notes, links.length > 0 && h("span.links", null, links), sourceNames(hit, query)];
  const row = lineRow("hit", hit, query, text, extras);
  row.firstChild.classList.add("stop");
  return row;
}

/** A hit on its own, where there is no room for notes. */
export function bareRow(hit, query) {
  return hitRow({ ...hit, builds: [], under: [] }, query, { indent: commonIndent([hit.text]) });
}

function labels(kind, hit, above) {
  const names = hit[kind] ?? [];
  // A label that is the match itself, or its neighbour in a row of cases, tells nothing new.
  if (names.every((name) => hit.matches.some(({ symbol }) => symbol === name))) return null;
  if (kind === "under" && isCase(hit)) return null;
  if (kind === "under" && String(above?.under) === String(names) && !isCase(above)) return null;
  const links = names.slice(0, LABELS_SHOWN).map((name) => h("a", { href: entityAddress(name, hit.source) }, name));
  const more = names.length > LABELS_SHOWN && h("span", null, `+${names.length - LABELS_SHOWN}`);
  return h(
    `span.note.${kind}`,
    { title: listed(names, LABELS_IN_TITLE) },
    h("span", null, kind === "under" ? "case" : kind),
    links,
    more,
  );
}

function isCase(hit) {
  return hit.matches.some(({ role }) => role === "case");
}

// A FileCheck variable's use leads to the line that defines it.
function bindings(hit, query) {
  const uses = hit.matches.filter(({ definition, role }) => definition && role !== "def");
  return [...new Map(uses.map((use) => [use.symbol, use.definition]))].map(([symbol, line]) =>
    h("span.note.binding", null, h("a", { href: fileAddress({ ...hit, line }, query) }, `${symbol} from line ${line}`)),
  );
}
