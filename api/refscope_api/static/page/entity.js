// One thing under all its spellings: where it is defined, built, matched and tested.

import { fill, h } from "../shared/dom.js";
import { pathLabel, totals, warnings } from "../shared/summary.js";
import { number, plural, term } from "../shared/text.js";
import { address, entityAddress, searchAddress } from "./addresses.js";
import { adviceList, advisedWarnings } from "./advice.js";
import { HitList } from "./hits/list.js";
import { loadTemplates } from "./links.js";
import { TESTS } from "./names/queries.js";
import { recordButtons } from "./record/links.js";
import { navigate, reload } from "./router.js";
import { api, listSources } from "./session.js";
import { attempt, failure, field, form, sourceSelect, submit, textInput } from "./widgets.js";

const FIRST_LINES = 25;
const FIRST_FILES = 10;
// The paths are this view's own, and few trees have tests in all of them.
const UNUSED_PATH = /^path:\S+ matches no file/;

// Between them, the sections hold every line that `entity:` finds, and for `A::X` every one that `symbol:` does.
function sectionsOf(name) {
  const [entity, def, symbol] = ["entity", "def", "symbol"].map((field) => term(field, name));
  const builds = buildsTerm(name);
  return [
    // A FileCheck variable is often named after the instruction that it captures.
    ["Definition", `${def} -${TESTS} -${term("text", `[[${name}:`)}`],
    ["Built", `${builds} -${TESTS}`],
    ["Matched and used in C++", `${entity} lang:cpp -${builds} -${def} -${TESTS}`],
    ...(name.includes("::") ? [["Written otherwise in C++", `${symbol} -${entity} -${def}`]] : []),
    ["Matched and used in TableGen", `${entity} lang:tablegen -${def} -${TESTS}`],
    ["Tests", `${entity} ${TESTS}`, filesOf],
    ["Elsewhere", `${entity} -lang:cpp|tablegen -${TESTS}`],
  ];
}

// Every target's opcodes repeat those of TargetOpcode, so one of them may be built under either qualifier.
function buildsTerm(name) {
  const [, qualifier, plain] = /^(?:\w*::)*(\w+)::(\w+)$/.exec(name) ?? [];
  if (!plain || /ISD$|^Intrinsic$/.test(qualifier)) return term("builds", name);
  const isShared = qualifier === "TargetOpcode" || plain.startsWith("G_");
  return isShared ? term("builds", plain) : `${term("builds", name)}|TargetOpcode::${plain}`;
}

// What to show in place of sections that would all be empty, or all be refused.
async function whyNothing(name, source, signal) {
  const scoped = (field) => [term(field, name), source && term("source", source)].filter(Boolean).join(" ");
  try {
    for (const field of name.includes("::") ? ["entity", "def", "symbol"] : ["entity", "def"]) {
      const { total } = await api.get("search", { q: scoped(field), limit: 0, explain: false }, signal);
      if (total.lines || !total.exact) return null;
    }
    const { advice } = await api.get("explain", { q: scoped("entity") }, signal);
    const addressOf = (query) => {
      const [, other, filter] = /^entity:([\w.:]+)( source:\S+)?$/.exec(query) ?? [];
      return other ? entityAddress(other, filter && source) : searchAddress(query);
    };
    const offers = advice.length > 0 && adviceList(advice, addressOf);
    return h("div.no-hits", null, h("h2", null, "Nothing has this name"), offers);
  } catch (error) {
    return failure(error, reload);
  }
}

export async function entityView({ name: typed = "", source = "" }, signal) {
  const name = typed.trim();
  const [sources, nothing] = await Promise.all([
    listSources(signal),
    name && whyNothing(name, source, signal),
    loadTemplates(),
  ]);
  const [notices, leftOut, warned] = [h("div"), h("div"), new Set()];
  const warn = (messages) =>
    notices.append(...warnings(messages.filter((text) => !warned.has(text) && warned.add(text))));
  if (name && !nothing) {
    const q = [term("entity", name), source && term("source", source)].filter(Boolean).join(" ");
    attempt(leftOut, async () => {
      const { advice = [] } = await api.get("search", { q, limit: 0, explain: false }, signal);
      fill(leftOut, advisedWarnings({ warnings: advice.map(({ message }) => message), advice }));
    });
  }
  const sections = (name && !nothing ? sectionsOf(name) : []).map(([title, terms, overview]) =>
    section(title, source ? `${terms} ${term("source", source)}` : terms, overview, warn, signal),
  );
  const element = h(
    "div.column.wide.entity",
    null,
    h("h1", null, "Entity ", h("code", null, name)),
    form(
      "fields",
      (values) => navigate(address({ view: "entity", ...values })),
      field("Name, in any spelling", textInput("name", name, { required: true, size: 36 })),
      field("Source", sourceSelect(sources, source)),
      submit("Show"),
    ),
    h(
      "nav.jumps",
      { "aria-label": "Sections" },
      sections.map(({ jump }) => jump),
      sections.length > 0 && recordButtons(name, source, signal),
    ),
    notices,
    leftOut,
    nothing || null,
    sections.map((part) => part.element),
  );
  return { element, title: name || "Entity" };
}

function section(title, query, overview, warn, signal) {
  const [count, brief, body] = [h("span"), h("span.quiet"), h("div", null, h("p.quiet", null, "Loading…"))];
  const link = h("a.query", { href: searchAddress(query), title: query }, "Open as a search");
  const element = h(
    "section.part",
    { "aria-label": title },
    h("div.part-head", null, h("h2", null, title), count, link),
    body,
  );
  attempt(body, async () => {
    const request = { q: query, limit: FIRST_LINES, explain: false, merge: true };
    const page = await api.get("search", request, signal);
    fill(count, totals(page.total));
    fill(brief, number(page.total.lines), !page.total.exact && "+");
    // What the whole entity leaves out is said once, above, and not again for each section.
    const repeated = query.startsWith("entity:") ? (page.advice ?? []).map(({ message }) => message) : [];
    warn(page.warnings.filter((text) => !repeated.includes(text) && !UNUSED_PATH.test(text)));
    link.hidden = page.total.exact && !page.total.lines;
    const files = overview && page.next_cursor && (await overview(query, signal));
    fill(body, files, new HitList({ q: query }, page, signal).element);
  });
  return {
    element,
    jump: h("button.button", { type: "button", onclick: () => element.scrollIntoView() }, title, " ", brief),
  };
}

// The first lines of a well-tested thing come from a file or two. Which files cover it most says more.
async function filesOf(query, signal) {
  const request = { q: query, by: "path", limit: FIRST_FILES, narrow: true };
  const { values } = await api.get("facets", request, signal);
  const row = ({ value, narrowing: { query: narrowed, lines, exact } }) =>
    h(
      "li",
      null,
      h("span.quiet", null, exact ? "" : "at least ", plural(lines, "line")),
      h("a", { href: searchAddress(narrowed) }, pathLabel(value)),
    );
  return h("ul.busiest", { "aria-label": "Files with the most lines" }, values.filter(({ narrowing }) => narrowing).map(row));
}
