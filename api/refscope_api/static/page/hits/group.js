// The hits of one function. Each can expand to its statement, and then to the whole function.

import { code, commonIndent } from "../../shared/code.js";
import { startsInComment } from "../../shared/colour.js";
import { fill, h } from "../../shared/dom.js";
import { callsAddress, fileAddress } from "../addresses.js";
import { api } from "../session.js";
import { attempt } from "../widgets.js";
import { runsOf } from "../lists.js";
import { hitRow, lineRow } from "./row.js";

const NEARBY_LINES = 5;
const NEXT_STEP = { line: "Show the statement", statement: "Show more around it", function: "Show only the line" };

export class FunctionGroup {
  #hits = [];
  #expansions = new Map();
  #rows = h("div.rows");
  #problem = h("div");

  constructor(first, query, signal) {
    Object.assign(this, { first, query, signal });
    this.element = h("div.function", null, heading(first, query), this.#rows, this.#problem);
  }

  holds(hit) {
    return hit.function === this.first.function && hit.qualified_function === this.first.qualified_function;
  }

  add(hit) {
    this.#hits.push(hit);
  }

  /** Rows are drawn from the union of hits and context, so that overlapping expansions merge. */
  draw() {
    const focused = this.#rows.contains(document.activeElement) && document.activeElement;
    const context = this.#hits
      .flatMap((hit) => [hit.before ?? [], hit.after ?? [], this.#expansions.get(hit)?.lines ?? []])
      .flat();
    const lines = [...new Map([...context, ...this.#hits].map((entry) => [entry.line, entry])).values()];
    lines.sort((a, b) => a.line - b.line);
    const rows = runsOf(lines, (above, entry) => above.line + 1 === entry.line).map((run) => this.#runRows(run));
    if (context.length) for (const [first] of rows.slice(1)) first.classList.add("after-gap");
    fill(this.#rows, rows);
    if (!focused) return;
    const control = focused.matches(".expand") ? ".expand" : ".number";
    this.#rows
      .querySelector(`[data-line="${focused.closest(".row").dataset.line}"] ${control}`)
      ?.focus({ preventScroll: true });
  }

  // Indentation means something only between adjacent lines, so each run loses its own.
  #runRows(run) {
    const { first, query } = this;
    const texts = run.map(({ text }) => text);
    const options = { indent: commonIndent(texts), state: { inComment: startsInComment(texts, first.language) } };
    return run.map((entry, at) =>
      entry.matches
        ? this.#expandable(entry, hitRow(entry, query, { ...options, above: run[at - 1] }))
        : lineRow("context", { ...first, line: entry.line }, query, code(entry.text, first.language, options)),
    );
  }

  #expandable(hit, row) {
    const level = this.#expansions.get(hit)?.level ?? "line";
    const collapse = () => this.#expansions.delete(hit) && this.draw();
    const expand = () => level !== "function" && attempt(fill(this.#problem), () => this.#expand(hit, level));
    const label = level === "statement" && hit.function && !hit.partial ? "Show the function" : NEXT_STEP[level];
    const onclick = level === "function" ? collapse : expand;
    row.prepend(
      h(`button.expand.at-${level}`, { type: "button", tabindex: -1, title: label, "aria-label": label, onclick }),
    );
    row.addEventListener("expand", expand);
    row.addEventListener("collapse", collapse);
    return row;
  }

  async #expand(hit, from) {
    const { source, path, line } = hit;
    const extent = await api.get("extent", { source, path, line, column: hit.matches[0]?.start ?? 0 }, this.signal);
    const [first, last] = extent.statement;
    // A statement of one line is on show already.
    const level = from === "line" && first < last ? "statement" : "function";
    const nearby = [Math.max(1, first - NEARBY_LINES), last + NEARBY_LINES];
    const [start, end] = level === "statement" ? extent.statement : (extent.function ?? nearby);
    const { lines } = await api.get("file", { source, path, start, end, outline: false }, this.signal);
    this.#expansions.set(hit, { level, lines });
    keepInPlace(
      () => this.#rows.querySelector(`[data-line="${line}"]`),
      () => this.draw(),
    );
  }
}

function heading(hit, query) {
  if (!hit.function) return null;
  const name = hit.qualified_function ?? hit.function;
  const scope = name.endsWith(hit.function) ? name.slice(0, -hit.function.length) : "";
  const callers =
    hit.language === "cpp" && h("a.aside", { href: callsAddress(name, hit.source, hit.path), tabindex: -1 }, "callers");
  const link = h("a", { href: fileAddress(hit, query), tabindex: -1 }, h("span.scope", null, scope), hit.function);
  return h("div.function-head", null, h("h3", null, link), callers);
}

// Lines that appear above a row must not push it off the screen.
function keepInPlace(findRow, change) {
  const before = findRow().getBoundingClientRect().top;
  change();
  const after = findRow().getBoundingClientRect();
  if (after.bottom > innerHeight) scrollBy(0, after.top - before);
}
