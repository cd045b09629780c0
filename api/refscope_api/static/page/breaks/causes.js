// The causes of a report of breaks: each with its two declarations, and the fork's lines by file.

import { code } from "../../shared/code.js";
import { h } from "../../shared/dom.js";
import { pathLabel } from "../../shared/summary.js";
import { plural } from "../../shared/text.js";
import { fileAddress } from "../addresses.js";
import { bareRow } from "../hits/row.js";

// Causes start open until they have shown this many lines.
const LINES_OPEN = 60;

/** @typedef {{source: string, path: string, line: number}} Place */
/** @typedef {Place & {cause: number, language: string}} Row */

/**
 * @typedef {object} Cause
 * @property {"error" | "warning"} severity
 * @property {string} change
 * @property {string} message
 * @property {string | null} was
 * @property {string | null} now
 * @property {string | null} replacement
 * @property {Place | null} was_at
 * @property {Place | null} now_at
 * @property {number} lines
 */

/**
 * @param {Cause[]} causes
 * @param {Row[]} rows
 */
export function causeList(causes, rows) {
  const byCause = Map.groupBy(rows, (row) => row.cause);
  let shown = 0;
  return causes.map((cause, index) => {
    shown += cause.lines;
    return section(cause, byCause.get(index) ?? [], shown <= LINES_OPEN || index === 0);
  });
}

/**
 * A large fork has thousands of lines, so a cause gets its own only when it is opened.
 * @param {Cause} cause
 * @param {Row[]} rows
 * @param {boolean} open
 */
function section(cause, rows, open) {
  const summary = h(
    "summary.file-head",
    null,
    h(`span.severity.is-${cause.severity}`, null, cause.severity),
    h("span.tag", null, cause.change),
    h("span.message", null, cause.message),
    h("strong.score", null, plural(cause.lines, "line")),
  );
  const element = h("details.candidate.cause", { open }, summary);
  const fillIn = () => {
    if (element.children.length === 1) element.append(declarations(cause, rows[0].language), ...lines(rows));
  };
  if (open) fillIn();
  element.addEventListener("toggle", fillIn);
  return element;
}

/**
 * @param {Cause} cause
 * @param {string} language
 */
function declarations({ was, now, replacement, was_at: wasAt, now_at: nowAt }, language) {
  /** @type {(label: string, text: string | null, place: Place | null) => unknown} */
  const entry = (label, text, place) =>
    text && [
      h("dt", null, label),
      h(
        "dd",
        null,
        code(text, language, { limit: Infinity }),
        place && h("a", { href: fileAddress(place, "") }, `${place.path.split("/").at(-1)}:${place.line}`),
      ),
    ];
  return h("dl", null, entry("was", was, wasAt), entry("now", now, nowAt), entry("use", replacement, null));
}

/** @param {Row[]} rows */
function lines(rows) {
  return [...Map.groupBy(rows, (row) => row.path)].map(([path, inFile]) =>
    h(
      "div.lines",
      null,
      pathLabel(path),
      inFile.map((row) => bareRow(row, "")),
    ),
  );
}
