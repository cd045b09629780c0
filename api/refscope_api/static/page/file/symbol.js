// What a click on an identifier offers: its definitions, and ways to its references.

import { code, commonIndent } from "../../shared/code.js";
import { fill, h } from "../../shared/dom.js";
import { pathLabel, warnings } from "../../shared/summary.js";
import { number, term } from "../../shared/text.js";
import { callsAddress, entityAddress, fileAddress, searchAddress } from "../addresses.js";
import { pagesOf } from "../session.js";
import { attempt } from "../widgets.js";
import { likeliestDefinitions } from "./definitions.js";

const DEFINITIONS_SHOWN = 5;

export function openSymbolMenu(span, place, signal) {
  const { name, before } = span.token;
  const qualifier = /(?:\w+::)+$/.exec(before)?.[0] ?? "";
  const [symbol, inSource] = [term("ref", name), term("source", place.source)];
  const isCheckVariable = /\[\[[^\]:]*$/.test(before) && /:\s/.test(before);
  const definitions = h("div.definitions", null, h("p.quiet", null, "Looking for its definition…"));
  const link = (href, label) => h("a.button", { href }, label);
  const menu = h(
    "div.symbol-menu",
    {
      popover: "auto",
      role: "dialog",
      "aria-label": name,
      ontoggle: (event) => event.newState === "closed" && menu.remove(),
    },
    h("code.name", null, qualifier, name),
    h(
      "div.actions",
      null,
      link(searchAddress(term("def", name), inSource), "Definition"),
      link(searchAddress(symbol, inSource), "References"),
      link(fileAddress(place, symbol), "In this file"),
      span.matches(".t-call") && place.language === "cpp" && link(callsAddress(name, place.source), "Callers"),
      link(entityAddress(name, place.source), "Entity"),
    ),
    definitions,
  );
  menu.addEventListener("click", (event) => event.target.closest("a") && setTimeout(() => menu.remove()));
  menu.addEventListener("keydown", (event) => moveWithin(menu, event));
  span.closest(".file-view").append(menu);
  menu.showPopover();
  placeBeside(menu, span);
  menu.querySelector("a").focus();

  attempt(definitions, async () => {
    const bound = isCheckVariable && (await checkDefinition(symbol, place, signal));
    fill(definitions, bound || (await definitionRows([qualifier + name, name], place, before, signal)));
    placeBeside(menu, span);
  });
}

// A FileCheck variable is defined many times over: only the server knows which definition a use is bound to.
async function checkDefinition(symbol, place, signal) {
  for await (const { hits } of pagesOf(
    `${symbol} ${term("source", place.source)} ${term("path", place.path)}`,
    signal,
  )) {
    const line = hits
      .find((hit) => hit.path === place.path && hit.line === place.line)
      ?.matches.find((match) => match.definition)?.definition;
    if (line) return h("a.definition", { href: fileAddress({ ...place, line }, symbol) }, `Defined on line ${line}`);
  }
  return null;
}

// The plain name is tried only where nothing is defined under the written qualifier.
async function definitionRows(spellings, place, before, signal) {
  const inSource = term("source", place.source);
  for (const name of new Set(spellings)) {
    const query = `${term("def", name)} ${inSource}`;
    const all = await likeliestDefinitions(query, place, before, signal);
    if (!all.hits.length) continue;
    const hits = all.hits.slice(0, DEFINITIONS_SHOWN);
    const count = `${all.total.exact ? "" : "at least "}${number(all.total.lines)}`;
    const more =
      (all.total.lines > hits.length || !all.total.exact) &&
      h("a.definition", { href: searchAddress(query) }, `All ${count} definitions`);
    return [hits.map(definitionRow), more, warnings(all.warnings)];
  }
  return h("p.quiet", null, `No definition found in ${place.source}.`);
}

function definitionRow(hit) {
  const text = code(hit.text, hit.language, {
    matches: hit.matches,
    indent: commonIndent([hit.text]),
    expandable: false,
  });
  return h("a.definition", { href: fileAddress(hit) }, h("span", null, pathLabel(hit.path), `:${hit.line}`), text);
}

function placeBeside(menu, span) {
  const [word, own] = [span.getBoundingClientRect(), menu.getBoundingClientRect()];
  const fitsBelow = word.bottom + own.height + 8 < innerHeight;
  menu.style.left = `${Math.max(8, Math.min(word.left, innerWidth - own.width - 8))}px`;
  menu.style.top = `${fitsBelow ? word.bottom + 4 : Math.max(8, word.top - own.height - 4)}px`;
}

function moveWithin(menu, event) {
  const step = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 }[event.key];
  const links = [...menu.querySelectorAll("a")];
  if (step) links.at((links.indexOf(event.target) + step) % links.length).focus();
  else if (event.key === "Escape") menu.hidePopover();
  else return;
  event.preventDefault();
}
