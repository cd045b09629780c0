// Ranked search: the functions that fit some words, and those that are like a given one.

import { h } from "../shared/dom.js";
import { pathLabel, warnings } from "../shared/summary.js";
import { address, fileAddress } from "./addresses.js";
import { navigate, reload } from "./router.js";
import { api, listSources } from "./session.js";
import { failure, field, form, sourceSelect, submit, table, textInput } from "./widgets.js";

const LIMIT = 50;

/**
 * @typedef {object} RankedFunction
 * @property {string} source
 * @property {string} path
 * @property {string} function
 * @property {string} qualified_function
 * @property {number} line
 * @property {number} score
 * @property {string[]} also_in
 */

/**
 * @param {Record<string, string>} parameters
 * @param {AbortSignal} signal
 */
export async function aboutView({ words = "", source = "", path = "" }, signal) {
  const input = textInput("words", words, { required: true, class: "grow", placeholder: "split a critical edge" });
  const element = h(
    "div.column.wide.ranking",
    null,
    h("h1", null, "About"),
    h(
      "p.quiet",
      null,
      "Say what a function does, to find it by its name, its identifiers and its comments. Or start from ",
      h("a", { href: address({ view: "similar" }) }, "a function that you know"),
      ".",
    ),
    form(
      "fields",
      (/** @type {Record<string, string>} */ values) => navigate(address({ view: "about", ...values })),
      field("Words", input),
      field("In a path with", textInput("path", path, {})),
      field("Source", sourceSelect(await listSources(signal), source)),
      submit("Rank"),
    ),
    words ? await ranking("about", { words, source, path }, signal) : null,
  );
  return { element, title: words ? `About ${words}` : "About", shown: () => words || input.focus() };
}

/**
 * @param {Record<string, string>} parameters
 * @param {AbortSignal} signal
 */
export async function similarView({ function: name = "", source = "", path = "", line = "" }, signal) {
  const element = h(
    "div.column.wide.ranking",
    null,
    h("h1", null, name ? ["Similar to ", h("code", null, name)] : "Similar"),
    form(
      "fields",
      (/** @type {Record<string, string>} */ values) => navigate(address({ view: "similar", ...values })),
      field("Function", textInput("function", name, { required: true, class: "grow" })),
      field("Defined in a path with", textInput("path", path, {})),
      field("Source", sourceSelect(await listSources(signal), source)),
      submit("Rank"),
    ),
    name ? await ranking("similar", { function: name, source, path, line }, signal) : null,
  );
  return { element, title: name ? `Similar to ${name}` : "Similar" };
}

/**
 * @param {string} route
 * @param {Record<string, string>} request
 * @param {AbortSignal} signal
 */
async function ranking(route, request, signal) {
  /** @type {{functions: RankedFunction[], warnings: string[], like: RankedFunction | null}} */
  let answer;
  try {
    answer = await api.get(route, { ...request, limit: LIMIT }, signal);
  } catch (error) {
    return failure(error, reload);
  }
  return [
    answer.like && h("p.like", null, "Compared with ", place(answer.like)),
    warnings(answer.warnings),
    answer.functions.length
      ? table("Functions, best first", ["Function", "Place", "Source", "Score", "More"], answer.functions.map(row))
      : h("p", null, "No function has any of these words."),
  ];
}

/** @param {RankedFunction} each */
function place(each) {
  return h("a.stop", { href: fileAddress(each, "") }, pathLabel(each.path), `:${each.line}`);
}

/** @param {RankedFunction} each */
function row(each) {
  const { source, path, line } = each;
  const similar = address({ view: "similar", function: each.function, source, path, line });
  return h(
    "tr",
    null,
    h("td", null, h("code", null, each.qualified_function)),
    h("td", null, place(each)),
    h("td", null, [source, ...each.also_in].join(", ")),
    h("td", null, each.score.toFixed(2)),
    h("td", null, h("a", { href: similar }, "Similar")),
  );
}
