// What the menu shows and offers for a C++ name that was resolved.

import { code } from "../../shared/code.js";
import { fill, h } from "../../shared/dom.js";
import { pathLabel, warnings } from "../../shared/summary.js";
import { number, term } from "../../shared/text.js";
import { callsAddress, entityAddress, fileAddress, searchAddress } from "../addresses.js";
import { api } from "../session.js";
import { attempt } from "../widgets.js";
import { symbolTerm } from "./queries.js";

/** @import {Site, SymbolInfo, Use} from "./types.js" */

/**
 * @param {Use} use
 * @param {SymbolInfo} info
 * @param {AbortSignal} signal
 */
export function offersBySymbol(use, info, signal) {
  const { qualified_symbol: name, signature, comment } = info;
  return [
    signature && h("div.declaration", null, code(signature, "cpp", { limit: 2000, expandable: false })),
    comment && h("div.comment", { tabindex: 0, role: "region", "aria-label": "Comment" }, comment),
    siteRows(use, info),
    warnings(info.warnings),
    candidateRows(use, info),
    h("div.actions", null, name ? searches(use, info, name, signal) : inThisFile(use, term("ref", use.name))),
    ancestors("Bases", info.bases, use, "role:def"),
    ancestors("It overrides", info.overrides, use, "role:def|decl"),
  ];
}

/**
 * The things that a name may mean, where it means no single one.
 * @param {Use} use
 * @param {SymbolInfo} info
 */
export function candidateRows(use, { candidates }) {
  return candidates.map(({ qualified_symbol: name, signature, declared }) => {
    const href = declared
      ? fileAddress({ ...use, ...declared })
      : searchAddress(symbolTerm("symbol", name), term("source", use.source));
    const text = code(signature ?? name, "cpp", { expandable: false });
    return h(
      "a.definition",
      { href },
      declared && h("span", null, pathLabel(declared.path), `:${declared.line}`),
      text,
    );
  });
}

/**
 * @param {Use} use
 * @param {SymbolInfo} info
 */
function siteRows(use, { declared, defined, also_defined: others }) {
  /** @type {(label: string, site: Site) => HTMLElement} */
  const row = (label, { path, line }) => {
    const href = fileAddress({ ...use, path, line }, path === use.path ? use.query : null);
    return h("a.definition.site-of", { href }, h("b", null, label), " ", h("span", null, pathLabel(path), `:${line}`));
  };
  const isApart = declared?.path !== defined?.path || declared?.line !== defined?.line;
  return [
    [...(defined ? [defined] : []), ...others].map((site) => row("Definition", site)),
    declared && isApart && row("Declaration", declared),
  ];
}

/**
 * @param {Use} use
 * @param {SymbolInfo} info
 * @param {string} name
 * @param {AbortSignal} signal
 */
function searches(use, { kind, declared, defined }, name, signal) {
  const [symbol, inSource] = [symbolTerm("symbol", name), term("source", use.source)];
  // The place tells overloads, and the static functions of different files, apart.
  const site = defined ?? declared;
  // `entity:` takes a name as code writes it: `ISD::FADD`.
  const asWritten = name.split("::").slice(-2).join("::");
  const isCallable = kind === "method" || kind === "function";
  return [
    link(searchAddress(symbol, inSource), "References"),
    inThisFile(use, symbol),
    isCallable && link(callsAddress(`::${name}`, use.source, site?.path, site?.line), "Callers"),
    (kind === "enumerator" || kind === "variable") && link(entityAddress(asWritten, use.source), "Entity"),
    kind === "method" && linkIfAny(`${symbolTerm("overrides", name)} ${inSource}`, "Overrides", signal),
    kind === "type" && linkIfAny(`${symbolTerm("derives", name)} ${inSource}`, "Subclasses", signal),
  ];
}

/**
 * Most methods have no overrides and most types no subclasses, so the search is tried before it is offered.
 * @param {string} query
 * @param {string} label
 * @param {AbortSignal} signal
 */
function linkIfAny(query, label, signal) {
  const slot = h("span");
  attempt(slot, async () => {
    const { lines, exact } = (await api.get("search", { q: query, limit: 1 }, signal)).total;
    const count = h("span.quiet", null, number(lines), !exact && "+");
    if (lines > 0 || !exact) fill(slot, link(searchAddress(query), [label, " ", count]));
  });
  return slot;
}

/**
 * @param {string} label
 * @param {string[]} names
 * @param {Use} use
 * @param {string} roles
 */
function ancestors(label, names, { source }, roles) {
  const links = names.map((name) => {
    const href = searchAddress(symbolTerm("symbol", name), roles, term("source", source));
    return h("a", { href }, h("code", null, name));
  });
  return names.length > 0 && h("div.ancestors", null, h("span.quiet", null, label), links);
}

/**
 * @param {Use} use
 * @param {string} query
 */
function inThisFile(use, query) {
  return link(fileAddress(use, query), "In this file");
}

/**
 * @param {string} href
 * @param {unknown} label
 */
function link(href, label) {
  return h("a.button", { href }, label);
}
