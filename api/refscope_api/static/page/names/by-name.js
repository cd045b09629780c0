// What the menu offers for a name that has no symbol: searches for its spelling.

import { code, commonIndent } from "../../shared/code.js";
import { fill, h } from "../../shared/dom.js";
import { pathLabel, warnings } from "../../shared/summary.js";
import { number, term } from "../../shared/text.js";
import { callsAddress, entityAddress, fileAddress, searchAddress } from "../addresses.js";
import { recordButtons } from "../record/links.js";
import { api, pagesOf } from "../session.js";
import { attempt } from "../widgets.js";
import { TESTS } from "./queries.js";

/** @import {Use} from "./types.js" */
/** @typedef {{source: string, path: string, line: number, text: string, language: string, matches: Match[]}} Hit */
/** @typedef {{start: number, end: number, definition?: number}} Match */

const DEFINITIONS_SHOWN = 5;

/**
 * @param {Use} use
 * @param {AbortSignal} signal
 */
export function offersByName(use, signal) {
  const { name, source, before } = use;
  const [written, inSource] = [term("ref", name), term("source", source)];
  const isCpp = use.language === "cpp";
  const isCheckVariable = /\[\[[^\]:]*$/.test(before) && /:\s/.test(before);
  const definitions = h("div.definitions", null, h("p.quiet", null, "Looking for its definition…"));
  attempt(definitions, async () => {
    const bound = isCheckVariable && (await checkDefinition(use, signal));
    fill(definitions, bound || (await definitionRows(use, signal)));
  });
  const links = [
    [searchAddress(term("def", name), inSource), "Definition"],
    [searchAddress(written, inSource), "References"],
    [fileAddress(use, written), "In this file"],
    ...(isCpp ? [[callsAddress(name, source), "Callers"]] : []),
    [entityAddress(name, source), "Entity"],
  ].map(([href, label]) => h("a.button", { href }, label));
  const ofRecord = use.language === "tablegen" && recordButtons(name, source, signal, use.path);
  return [h("div.actions", null, isCpp && h("span.quiet", null, "By name:"), links, ofRecord), definitions];
}

/**
 * A FileCheck variable is defined many times over: only the server knows which definition a use is bound to.
 * @param {Use} use
 * @param {AbortSignal} signal
 */
async function checkDefinition(use, signal) {
  const written = term("ref", use.name);
  for await (const page of pagesOf(`${written} ${term("source", use.source)} ${term("path", use.path)}`, signal)) {
    /** @type {Hit[]} */
    const hits = page.hits;
    const hit = hits.find(({ path, line }) => path === use.path && line === use.line);
    const line = hit?.matches.find((match) => match.definition)?.definition;
    if (line) return h("a.definition", { href: fileAddress({ ...use, line }, written) }, `Defined on line ${line}`);
  }
  return null;
}

/**
 * A common name has dozens of definitions, so the nearest are shown.
 * @param {Use} use
 * @param {AbortSignal} signal
 */
async function definitionRows(use, signal) {
  const query = `${term("def", use.name)} ${term("source", use.source)}`;
  /** @param {string} filter */
  const search = (filter) => api.get("search", { q: `${query} ${filter}`, limit: DEFINITIONS_SHOWN }, signal);
  const all = await search("");
  if (!all.hits.length) return h("p.quiet", null, `No definition found in ${use.source}.`);
  const pages = all.hits.length > 1 ? await Promise.all(surroundings(use).map(search)) : [];
  /** @type {Hit[]} */
  const found = [...pages, all].flatMap((page) => page.hits);
  const hits = [...new Map(found.map((hit) => [`${hit.line}:${hit.path}`, hit])).values()].slice(0, DEFINITIONS_SHOWN);
  const { lines, exact } = all.total;
  const label = `All ${exact ? "" : "at least "}${number(lines)} definitions`;
  const more = (lines > hits.length || !exact) && h("a.definition", { href: searchAddress(query) }, label);
  return [hits.map(definitionRow), more, warnings(all.warnings)];
}

/**
 * Filters for ever wider circles around a use.
 * @param {Use} use
 */
function surroundings(use) {
  const [file, parts] = [term("path", use.path), use.path.split("/").slice(0, -1)];
  const folders = parts.length ? [...new Set([parts.join("/"), parts[0]])] : [];
  return [
    ...(use.function ? [`${file} ${term("in", use.function)}`] : []),
    file,
    ...folders.map((folder) => `${term("path", `${folder}/`)}* -${TESTS}`),
    `-${TESTS}`,
  ];
}

/** @param {Hit} hit */
function definitionRow(hit) {
  const options = { matches: hit.matches, indent: commonIndent([hit.text]), expandable: false };
  const place = h("span", null, pathLabel(hit.path), `:${hit.line}`);
  return h(
    "a.definition",
    { href: fileAddress(hit) },
    place,
    code(hit.text, hit.language, /** @type {{}} */ (options)),
  );
}
