// One line of source, coloured, with its matches marked.

import { startsInComment, tokenise } from "./colour.js";
import { append, h } from "./dom.js";
import { plural, unitOffsets } from "./text.js";

const LEAD_IN = 60;
const COLOUR_LIMIT = 5000;

/**
 * `indent` leading characters are left out. A line over `limit` is cut around its first match; with `expandable`,
 * each cut is a button that shows the whole line. `state` carries a block comment from line to line.
 */
export function code(text, language, { matches = [], indent = 0, limit = 400, expandable = true, state } = {}) {
  const toUnits = unitOffsets(text);
  const marks = matches
    .map(({ start, end }) => [toUnits(start), toUnits(end)])
    .sort((a, b) => a[0] - b[0] || b[1] - a[1]);
  const [firstStart, firstEnd] = marks[0] ?? [0, 0];
  const from = firstEnd > indent + limit ? whole(text, Math.max(indent, firstStart - LEAD_IN)) : indent;
  const to = whole(text, Math.min(text.length, from + limit));
  state ??= { inComment: startsInComment([text], language) };
  const spans = tokenise(text.slice(0, COLOUR_LIMIT), language, state);

  const element = h("code.code");
  const cut = (hidden) => {
    if (!expandable) return "…";
    const onclick = () => element.replaceWith(code(text, language, { matches, indent, limit: Infinity }));
    return h("button.cut", { type: "button", title: `Show ${plural(hidden, "more character")}`, onclick }, "…");
  };
  if (from > indent) element.append(cut(from - indent));
  let position = from;
  for (const [start, end] of marks) {
    const [left, right] = [Math.max(start, position), Math.min(end, to)];
    if (left >= right) continue;
    append(element, painted(text, spans, position, left), h("mark", null, painted(text, spans, left, right)));
    position = right;
  }
  return append(element, painted(text, spans, position, to), to < text.length && cut(text.length - to));
}

/** How much leading white space all of these lines have. */
export function commonIndent(texts) {
  const indents = texts.map((text) => text.search(/\S/)).filter((indent) => indent >= 0);
  return indents.length ? indents.reduce((a, b) => Math.min(a, b)) : 0;
}

function painted(text, spans, from, to) {
  const nodes = [];
  let position = from;
  for (const [start, end, kind] of from < COLOUR_LIMIT ? spans : []) {
    const [left, right] = [Math.max(start, from), Math.min(end, to)];
    if (left >= right) continue;
    if (left > position) nodes.push(text.slice(position, left));
    const span = h(`span.t-${kind}`, null, text.slice(left, right));
    if (kind === "name" || kind === "call") span.token = { name: text.slice(start, end), before: text.slice(0, start) };
    nodes.push(span);
    position = right;
  }
  if (position < to) nodes.push(text.slice(position, to));
  return nodes;
}

// Moves a cut out of the middle of a surrogate pair.
function whole(text, offset) {
  return /[\udc00-\udfff]/.test(text[offset] ?? "") ? offset - 1 : offset;
}
