// What in a fork stops building on a new base, by cause.

import { h } from "../../shared/dom.js";
import { warnings } from "../../shared/summary.js";
import { number, plural } from "../../shared/text.js";
import { address } from "../addresses.js";
import { loadTemplates } from "../links.js";
import { navigate, reload } from "../router.js";
import { api, listSources } from "../session.js";
import { failure, field, form, select, submit, textInput } from "../widgets.js";
import { causeList } from "./causes.js";

/** @type {Record<string, string>} */
const LANGUAGES = { cpp: "C++", tablegen: "TableGen" };

/**
 * @typedef {object} Coverage
 * @property {string} language
 * @property {number} files
 * @property {number} names
 * @property {number} unresolved
 * @property {string[]} missing_includes
 */

/**
 * @typedef {object} Report
 * @property {number} error_lines
 * @property {number} warning_lines
 * @property {import("./causes.js").Cause[]} causes
 * @property {import("./causes.js").Row[]} rows
 * @property {Coverage[]} coverage
 * @property {string[]} warnings
 */

/**
 * @param {Record<string, string>} parameters
 * @param {AbortSignal} signal
 */
export async function breaksView({ fork = "", old = "", new: recent = "", path = "" }, signal) {
  const [sources] = await Promise.all([listSources(signal), loadTemplates()]);
  const names = sources.map((/** @type {{name: string}} */ source) => source.name);
  /** @type {(name: string, value: string) => HTMLElement} */
  const choice = (name, value) => select(name, [["", "choose"], ...names], value, { required: true });
  const isAsked = fork && old && recent;
  const element = h(
    "div.column.wide.breaks",
    null,
    h("h1", null, "Breaks"),
    h("p.quiet", null, "What in a fork stops building when its base moves. A large target takes half a minute."),
    form(
      "fields",
      (/** @type {Record<string, string>} */ values) => navigate(address({ view: "breaks", ...values })),
      field("Fork", choice("fork", fork)),
      field("Old base", choice("old", old)),
      field("New base", choice("new", recent)),
      field("Its own folder", textInput("path", path, { class: "grow", placeholder: "all that differs from the old" })),
      submit("Check"),
    ),
    isAsked ? await report({ fork, old, new: recent, path }, signal) : null,
  );
  return { element, title: isAsked ? `Breaks of ${fork} on ${recent}` : "Breaks" };
}

/**
 * @param {Record<string, string>} request
 * @param {AbortSignal} signal
 */
async function report(request, signal) {
  /** @type {Report} */
  let found;
  try {
    found = await api.get("breaks", request, signal);
  } catch (error) {
    return failure(error, reload);
  }
  const errors = found.error_lines ? `${plural(found.error_lines, "line")} with errors` : "No errors found";
  const rest = `, ${number(found.warning_lines)} with warnings, from ${plural(found.causes.length, "cause")}`;
  return [
    h("div.summary", null, h("span.totals", null, h("strong", null, errors), found.causes.length ? rest : null)),
    warnings(found.warnings),
    h("ul.coverage.quiet", { "aria-label": "What was checked" }, found.coverage.map(coverage)),
    causeList(found.causes, found.rows),
  ];
}

/** @param {Coverage} each */
function coverage({ language, files, names, unresolved, missing_includes: missing }) {
  const share = names ? ((100 * unresolved) / names).toFixed(1) : "0.0";
  return h(
    "li",
    null,
    `${plural(files, `${LANGUAGES[language]} file`)}: ${number(unresolved)} of ${plural(names, "name")} (${share}%)`,
    " are unresolved, and not checked.",
    missing.length ? ` Not found: ${missing.join(", ")}.` : null,
  );
}
