// Draws the answer to `impact`: the files, what is touched in them, and the likely tests.

import { h } from "../../shared/dom.js";
import { pathLabel, warnings } from "../../shared/summary.js";
import { number, plural } from "../../shared/text.js";
import { fileAddress } from "../addresses.js";
import { callTree } from "../calls/tree.js";
import { copyText } from "../search/clipboard.js";
import { button, table } from "../widgets.js";

/**
 * @typedef {Record<string, any>} Row A part of the route's answer.
 * @typedef {(changes: Record<string, string>) => string} Readdress Gives this view's URL with other parameters.
 */

const OPEN_AT_FIRST = 5;
/** @type {Record<string, string>} */
const HOLDS = { old: "the old side", new: "the new side", between: "part of the series", neither: "neither side" };

/**
 * @param {Row} impact
 * @param {Readdress} readdress
 * @param {AbortSignal} signal
 */
export function report(impact, readdress, signal) {
  const { source, files, touched } = impact;
  const isOpen = touched.length <= OPEN_AT_FIRST;
  const reservation = files.some((/** @type {Row} */ file) => file.failed.length) ? " by the hunks that apply" : "";
  return [
    // Here a cut list has a link to the whole, in place of the warning that names a flag.
    warnings(impact.warnings.filter((/** @type {string} */ text) => !/ --(limit|tests) /.test(text))),
    part(
      `${plural(files.length, "file")} in ${source}`,
      null,
      table("Files", ["File", "Change", "The source holds", "Hunks"], files.map(fileRow)),
    ),
    part(
      `${number(touched.length)} touched`,
      null,
      touched.length
        ? touched.map((/** @type {Row} */ each) => touchedItem(each, source, isOpen, readdress, signal))
        : h("p.quiet", null, `No C++ or TableGen code is touched${reservation}.`),
    ),
    testsPart(impact, readdress),
  ];
}

/**
 * @param {string} heading
 * @param {unknown} actions
 * @param {unknown} content
 */
function part(heading, actions, content) {
  return h("section.part", null, h("div.part-head", null, h("h2", null, heading), actions), content);
}

/** @param {Row} file */
function fileRow(file) {
  const failed = file.failed.length > 0 && h("span.tag.caution", null, `${number(file.failed.length)} failed`);
  return h(
    "tr",
    null,
    h("td", null, pathLabel(file.path)),
    h("td", null, file.status, file.old_path && ` from ${file.old_path}`),
    h("td", null, file.binary ? "no binary files" : HOLDS[file.holds]),
    h("td", null, number(file.hunks), " ", failed),
  );
}

/**
 * @param {string} source
 * @param {Row} place
 */
function link(source, { path, line, in_source: isStored = true }) {
  const label = [pathLabel(path), line && `:${line}`];
  return isStored
    ? h("a.stop", { href: fileAddress({ source, path, line }, "") }, label)
    : h("span", null, label, " ", h("span.tag", null, "only in the patch"));
}

/**
 * @param {Row} each
 * @param {string} source
 * @param {boolean} isOpen
 * @param {Readdress} readdress
 * @param {AbortSignal} signal
 */
function touchedItem(each, source, isOpen, readdress, signal) {
  /** @param {number} limit */
  const more = (limit, label = `Show all ${number(limit)}`) =>
    h("p", null, h("a", { href: readdress({ limit: String(limit) }) }, label));
  /** @type {[string, Row[], number][]} */
  const lists = [
    ["Overridden by", each.overridden_by, each.overridden_by.length],
    ["Called in the patch by", each.patch_callers, each.patch_callers.length],
    ["Used by", each.users, each.user_count],
    ["Makes", each.records, each.record_count],
  ];
  /** @param {Row} item */
  const named = (item) => h("li", null, h("code", null, item.name ?? "(unnamed)"), " ", link(source, item));
  const graph = { direction: "callers", roots: [], sites: each.callers, truncated: false, warnings: [] };
  const body = [
    each.overrides.length > 0 && h("p", null, "Overrides ", h("code", null, each.overrides.join(", "))),
    each.caller_count > 0 && [
      h("h3", null, "Callers"),
      each.callers.length > 0 && callTree(graph, [], signal),
      each.callers_truncated && more(Math.max(each.caller_count, 4 * each.callers.length), "Cut short: show more"),
    ],
    ...lists.map(
      ([heading, items, count]) =>
        count > 0 && [
          h("h3", null, heading),
          h("ul.named", null, items.map(named)),
          count > items.length && more(count),
        ],
    ),
  ].filter(Boolean);
  const name = (each.kind === "declaration" && each.qualified_symbol) || each.name;
  const tag = h("span.tag", null, `${each.change} ${each.kind}`);
  const head = h("div.root", null, tag, h("b", null, name), link(source, each));
  const guesses = each.unresolved_count ? ` (${number(each.unresolved_count)} by name only)` : "";
  const counts = [each.caller_count > 0 && `called on ${plural(each.caller_count, "line")}${guesses}`]
    .concat(lists.map(([heading, , count]) => count > 0 && `${heading.toLowerCase()} ${number(count)}`))
    .filter(Boolean);
  const summary = h("summary.quiet", null, counts.join(", ") || "overrides");
  return h("div.touched", null, head, body.length > 0 && h("details", { open: isOpen }, summary, body));
}

/**
 * @param {Row} impact
 * @param {Readdress} readdress
 */
function testsPart({ source, tests, test_count: count }, readdress) {
  if (!count) return part("No likely tests", null, null);
  const paths = tests.flatMap((/** @type {Row} */ test) => (test.kind === "lit" ? [test.path] : []));
  const status = h("span.quiet", { role: "status" });
  const copy = async () => {
    const isCopied = await copyText(paths.join(" "));
    status.textContent = isCopied ? `Copied ${plural(paths.length, "path")}` : "The browser refused to copy";
  };
  /** @param {Row} test */
  const row = (test) =>
    h(
      "tr",
      null,
      h("td", null, link(source, test), test.kind === "unit" && [" ", h("span.tag", null, "unit test")]),
      h("td", null, test.reasons.join("; ")),
    );
  const isCut = count > tests.length;
  return part(
    isCut ? `The likeliest ${number(tests.length)} of ${plural(count, "test")}` : plural(count, "likely test"),
    [
      isCut && h("a", { href: readdress({ tests: String(count) }) }, "Show all"),
      paths.length > 0 && button("Copy paths for llvm-lit", copy, {}),
      status,
    ],
    table("Tests, likeliest first", ["Test", "Why"], tests.map(row)),
  );
}
