// The empty page: examples that have been tried on what is indexed, and the query language in brief.

import { fill, h } from "../shared/dom.js";
import { number, plural } from "../shared/text.js";
import { address, searchAddress } from "./addresses.js";
import { workingExamples } from "./examples.js";
import { listSources } from "./session.js";
import { termHelp } from "./terms.js";
import { attempt } from "./widgets.js";

export async function homeView(_, signal) {
  const sources = await listSources(signal);
  const terms = await termHelp(signal);
  const key = (name) => h("kbd", null, name);
  const element = h(
    "div.column.home",
    null,
    sources.length ? indexed(sources, signal) : nothingIndexed(),
    h("h2", null, "Terms"),
    terms,
    h(
      "footer",
      null,
      h(
        "p.quiet",
        null,
        key("/"),
        " search, ",
        key("↓"),
        " ",
        key("↑"),
        " move, ",
        key("→"),
        " ",
        key("←"),
        " expand, ",
        key("Enter"),
        " open, ",
        key("Esc"),
        " back to the box, ",
        key("t"),
        " go to a file",
      ),
      h("p.quiet", null, "Every answer is also in the ", h("a", { href: "docs" }, "REST API"), "."),
    ),
  );
  return { element, title: "", transient: true };
}

function indexed(sources, signal) {
  const sum = (field) => sources.reduce((total, source) => total + source[field], 0);
  const where = sources.length > 3 ? plural(sources.length, "source") : sources.map(({ name }) => name).join(", ");
  const [list, problem] = [h("ul.examples"), h("div")];
  attempt(problem, async () => {
    fill(list);
    for await (const { query, meaning, total } of workingExamples(signal)) {
      const count = total.exact ? plural(total.lines, "line") : `${number(total.lines)}+ lines`;
      list.append(
        h(
          "li",
          null,
          h(
            "a.stop",
            { href: searchAddress(query) },
            h("code", null, query),
            h("span", null, meaning),
            h("span.count", null, count),
          ),
        ),
      );
    }
  });
  return [
    h("h1", null, `Search ${where}`),
    h(
      "p.quiet",
      null,
      `${plural(sum("files"), "file")}, ${plural(sum("lines"), "line")}, ${plural(sum("functions"), "function")}. `,
      h("a", { href: address({ view: "folder" }) }, "Browse the folders"),
    ),
    h("h2", null, "Try"),
    list,
    problem,
  ];
}

export function nothingIndexed() {
  const link = h("a", { href: address({ view: "sources" }) }, "add a listing or an archive");
  return [
    h("h1", null, "Nothing is indexed yet"),
    h("p", null, "Run ", h("code", null, "refscope ingest FOLDER"), ", or ", link, "."),
  ];
}
