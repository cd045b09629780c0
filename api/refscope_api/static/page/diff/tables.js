// The three layouts of a diff.

import { code } from "../../shared/code.js";
import { h } from "../../shared/dom.js";
import { pathLabel } from "../../shared/summary.js";
import { number, plural } from "../../shared/text.js";
import { address, fileAddress } from "../addresses.js";
import { bareRow } from "../hits/row.js";
import { runsOf } from "../lists.js";
import { button, table } from "../widgets.js";

const KINDS = ["added", "removed", "moved"];
const SIGNS = { added: "+", removed: "−", moved: "→", same: "" };
const UNCHANGED_KEPT = 2;

export function tally(counts) {
  const tallies = KINDS.filter((kind) => counts[kind] > 0).map((kind) =>
    h(`span.tally.${kind}`, null, `${number(counts[kind])} ${kind}`),
  );
  return [tallies, counts.moved_out > 0 && h("span.tally.moved", null, `${number(counts.moved_out)} moved out`)];
}

// One function is picked from the whole diff: a narrower query would take its moved lines for added or removed.
export function sideBySide(diff, parameters) {
  const { path, function: name } = parameters;
  const entries = diff.functions.filter((entry) => !path || (entry.path === path && functionName(entry) === name));
  const all = h("a", { href: address({ ...parameters, path: null, function: null }) }, "Show every function.");
  const sides = h("div.pair.sides", null, h("b", null, diff.old), h("b", null, diff.new));
  return [path ? h("p", null, `Only ${name} in ${path}. `, all) : null, sides, entries.map((entry) => functionSection(entry, diff.query))];
}

function functionSection(entry, query) {
  const title = h("h2", null, h("b", null, functionName(entry)), " ", h("span.quiet", null, entry.path));
  const signatures = entry.signatures.map((signature) =>
    h(
      "div.pair.signature",
      null,
      side("removed", code(signature.old, "cpp")),
      side("added", code(signature.new, "cpp")),
    ),
  );
  const draw = (pair) => pairRow(pair, query);
  const changed = entry.signatures.length > 0 && h("span.tag.caution", null, "signature changed");
  return h(
    "section.file",
    null,
    h("div.file-head", null, title, changed, tally(entry)),
    signatures,
    folded(entry.rows, draw),
  );
}

function pairRow({ change, old, new: recent }, query) {
  const [left, right] = change === "replaced" ? ["removed", "added"] : [change, change];
  const cell = (kind, hit) => (hit ? side(kind, bareRow(hit, query)) : h("div.side.blank"));
  const note = change === "moved" && moveNote(old, recent, query);
  return h(`div.pair.${change}`, null, cell(left, old), cell(right, recent), note);
}

// A moved line also stands alone, with no new side, in the function that it left.
function moveNote(old, recent, query) {
  if (!recent) return h("p.origin", null, "moved away");
  const link = h("a", { href: fileAddress(old, query) }, `${functionName(old)} in ${old.path}`);
  return h("p.origin", null, "moved from ", link);
}

function side(kind, content) {
  const sign = h("span.sign", kind === "same" ? null : { role: "img", "aria-label": kind }, SIGNS[kind]);
  return h(`div.side.${kind}`, null, sign, content);
}

// A long run of unchanged rows folds into a button.
function folded(pairs, draw) {
  const runs = runsOf(pairs, (above, pair) => above.change === "same" && pair.change === "same");
  return runs.map((run) => {
    const hidden = run.slice(UNCHANGED_KEPT, -UNCHANGED_KEPT);
    if (hidden.length < 2) return run.map(draw);
    const fold = h(
      "div.unchanged",
      null,
      button(plural(hidden.length, "unchanged line"), () => fold.replaceWith(h("div", null, hidden.map(draw)))),
    );
    return [run.slice(0, UNCHANGED_KEPT).map(draw), fold, run.slice(-UNCHANGED_KEPT).map(draw)];
  });
}

export function byFunction(diff, parameters) {
  const rows = diff.functions.map((entry) => {
    const name = functionName(entry);
    const label = h("a", { href: address({ ...parameters, by: null, path: entry.path, function: name }) }, name);
    const signature = entry.signatures.length > 0 && h("span.tag.caution", null, "signature changed");
    return h("tr", null, h("td", null, label), h("td", null, pathLabel(entry.path)), figures(entry, signature));
  });
  return table("Changes by function", ["Function", "File", diff.old, diff.new, "Changes"], rows);
}

export function bySymbol(diff, parameters) {
  const rows = diff.symbols.map((entry) => {
    const fate = (entry.old_lines === 0 && "new") || (entry.new_lines === 0 && "gone");
    const name = h("code", null, entry.symbol);
    const link = entry.query ? h("a", { href: address({ ...parameters, q: entry.query, by: null }) }, name) : name;
    return h("tr", null, h("td", null, link), figures(entry, fate && h("span.tag", null, fate)));
  });
  return rows.length
    ? table("Changes by symbol", ["Symbol", diff.old, diff.new, "Changes"], rows)
    : h("p", null, "This query matches text, not symbols.");
}

function figures(entry, tag) {
  return [
    h("td", null, number(entry.old_lines)),
    h("td", null, number(entry.new_lines)),
    h("td", null, tally(entry), tag),
  ];
}

function functionName(entry) {
  return entry.qualified_function ?? entry.function ?? "outside functions";
}
