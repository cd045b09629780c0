// Each recognised line of a compiler's output, with where it leads.

import { h } from "../shared/dom.js";
import { pathLabel, warnings } from "../shared/summary.js";
import { number, plural } from "../shared/text.js";
import { fileAddress } from "./addresses.js";
import { bareRow } from "./hits/row.js";
import { button } from "./widgets.js";

const LINES_AT_ONCE = 200;
const LEADS_AT_FIRST = 6;

/**
 * @typedef {object} PastedLine
 * @property {number} line
 * @property {string} text
 * @property {string} what
 * @property {string | null} remark
 * @property {number | null} same_as
 *
 * @typedef {object} Lead
 * @property {number} pasted_line
 * @property {string} source
 * @property {string} path
 * @property {number} line
 * @property {string} name
 * @property {string} relation
 * @property {string | null} qualified_function
 */

/** @param {{lines: PastedLine[], leads: Lead[], warnings: string[]}} answer */
export function traced(answer) {
  if (!answer.lines.length) return [h("h2", null, "Nothing recognised"), warnings(answer.warnings)];
  const leads = Map.groupBy(answer.leads, (lead) => lead.pasted_line);
  const repeats = Map.groupBy(answer.lines, (line) => line.same_as);
  const distinct = repeats.get(null) ?? [];
  const led = distinct.filter(({ line }) => leads.has(line)).length;
  const sources = [...new Set(answer.leads.map((lead) => lead.source))];
  const show = (/** @type {PastedLine} */ line) =>
    pastedLine(line, leads.get(line.line) ?? [], repeats.get(line.line) ?? [], sources.length > 1);
  return [
    h(
      "h2",
      null,
      `${number(led)} of ${plural(distinct.length, "recognised line")} ${led === 1 ? "leads" : "lead"} to code`,
      sources.length === 1 && ` in ${sources[0]}`,
    ),
    // Each line shows its own remark.
    warnings(answer.warnings.filter((warning) => !/^lines? [\d, ]+(and [\d,]+ more )?led /.test(warning))),
    h("div.traced", null, inTurns(distinct, show, LINES_AT_ONCE, "line")),
  ];
}

/**
 * @param {PastedLine} pasted
 * @param {Lead[]} leads
 * @param {PastedLine[]} repeats
 * @param {boolean} withSource
 */
function pastedLine({ line, text, what, remark }, leads, repeats, withSource) {
  const head = h(
    "div.printed",
    null,
    h("span.at", { title: "Its line in the paste" }, line),
    h("code", { title: text }, text),
    repeats.length > 0 && h("span.quiet", null, `and ${plural(repeats.length, "repeat")}`),
    h("span.tag", null, what),
  );
  const said = remark && h("p.remark", null, leads.length ? remark : `Leads nowhere: ${remark}`);
  const rows = inTurns(leads, (lead) => leadRow(lead, withSource), LEADS_AT_FIRST, "lead");
  return h(`div.pasted${leads.length ? "" : ".nowhere"}`, { "data-pasted-line": line }, head, rows, said);
}

/**
 * @param {Lead} lead
 * @param {boolean} withSource
 */
function leadRow(lead, withSource) {
  const place = h(
    "div.place",
    null,
    h("span.relation", null, lead.relation),
    withSource && h("span.tag", null, lead.source),
    h("a", { href: fileAddress(lead) }, pathLabel(lead.path)),
    h("span.quiet", null, lead.relation === "use" ? lead.qualified_function : lead.name),
  );
  return h("div.lead", null, place, bareRow(lead));
}

/**
 * The first few items, and a button that puts more in its own place.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => HTMLElement} show
 * @param {number} count
 * @param {string} noun
 * @returns {HTMLElement[]}
 */
function inTurns(items, show, count, noun) {
  const rest = items.slice(count);
  if (rest.length < 2) return items.map(show);
  const more = button(plural(rest.length, `more ${noun}`), () => {
    const shown = inTurns(rest, show, LINES_AT_ONCE, noun);
    more.replaceWith(...shown);
    shown[0].querySelector("a")?.focus();
  });
  return [...items.slice(0, count).map(show), more];
}
