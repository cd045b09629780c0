// What a TableGen record holds: its chain of defms, its classes and its fields.

import { code } from "../../shared/code.js";
import { h } from "../../shared/dom.js";
import { pathLabel, warnings } from "../../shared/summary.js";
import { term } from "../../shared/text.js";
import { address, entityAddress, searchAddress } from "../addresses.js";
import { navigate, reload } from "../router.js";
import { api, listSources } from "../session.js";
import { failure, field, form, sourceSelect, submit, textInput } from "../widgets.js";
import { fieldTable, placeLink } from "./fields.js";
import { patternsAddress, recordAddress } from "./links.js";

/** @import {Answer, Namesake, TableGenRecord} from "./types.js" */

/**
 * @param {Record<string, string>} parameters
 * @param {AbortSignal} signal
 */
export async function recordView({ name = "", source = "", path = "", filter = "" }, signal) {
  const input = textInput("name", name, { required: true, size: 36, placeholder: "SH1ADD" });
  const [sources, contents] = await Promise.all([
    listSources(signal),
    name.trim() ? answerTo({ name, source, path }, filter, signal) : null,
  ]);
  const element = h(
    "div.column.wide.record",
    null,
    h("h1", null, "Record ", h("code", null, name)),
    form(
      "fields",
      (/** @type {Record<string, string>} */ values) => navigate(address({ view: "record", ...values })),
      field("Name, in any spelling", input),
      field("In a path with", textInput("path", path, {})),
      field("Source", sourceSelect(sources, source)),
      submit("Show"),
    ),
    contents,
  );
  return { element, title: name ? `Record ${name}` : "Record", shown: () => name || input.focus() };
}

/**
 * @param {{name: string, source: string, path: string}} request
 * @param {string} filter
 * @param {AbortSignal} signal
 */
async function answerTo(request, filter, signal) {
  /** @type {Answer} */
  let answer;
  try {
    answer = await api.get("record", request, signal);
  } catch (error) {
    return failure(error, reload);
  }
  const tables = answer.records.map(fieldTable);
  const box = textInput("filter", filter, { class: "grow", placeholder: "a name, a value or a file" });
  const applyFilter = () => {
    for (const each of tables) each.filter(box.value);
  };
  applyFilter();
  box.addEventListener("input", () => {
    applyFilter();
    history.replaceState(history.state, "", address({ view: "record", ...request, filter: box.value }));
  });
  const offers = answer.suggestions.map((each) => h("a.button", { href: recordAddress(each, request.source) }, each));
  return [
    warnings(answer.warnings),
    offers.length > 0 && h("nav.jumps", { "aria-label": "Suggestions" }, offers),
    answer.others.length > 0 && h("ul.namesakes", { "aria-label": "Other records" }, answer.others.map(namesake)),
    tables.length > 0 && h("div.fields", null, field("Filter the fields", box)),
    answer.records.map((record, at) => h("section.part", null, heading(record), tables[at].element)),
  ];
}

/** @param {Namesake} other */
function namesake({ name, source, path, line }) {
  return h("li", null, h("a", { href: recordAddress(name, source, path) }, pathLabel(path), `:${line} in ${source}`));
}

/** @param {TableGenRecord} record */
function heading(record) {
  const { name, source, classes } = record;
  const steps = record.chain.map((link) => h("li", null, placeLink(source, link), code(link.text, "tablegen")));
  /** @param {string} each */
  const classLink = (each) =>
    h("a", { href: searchAddress(term("def", each), "lang:tablegen", term("source", source)) }, each);
  return [
    h(
      "div.part-head",
      null,
      h("h2", null, h("code", null, name)),
      h("span.quiet", null, `in ${source}, as `, pathLabel(record.root), " includes it"),
      h(
        "span.actions.query",
        null,
        h("a.button", { href: entityAddress(name, source) }, "Entity"),
        (classes.includes("Instruction") || classes.includes("Op")) &&
          h("a.button", { href: patternsAddress(name, source) }, "Patterns"),
      ),
    ),
    h("figure.chain", null, h("ol", null, steps)),
    classes.length > 0 && h("p.classes", null, h("span.quiet", null, "Classes"), classes.map(classLink)),
  ];
}
