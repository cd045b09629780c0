// A file's lines in blocks, each fetched and drawn only when it nears the screen.

import { code } from "../../shared/code.js";
import { startsInComment } from "../../shared/colour.js";
import { fill, h } from "../../shared/dom.js";
import { number } from "../../shared/text.js";
import { fileAddress } from "../addresses.js";
import { api } from "../session.js";
import { attempt } from "../widgets.js";

export const BLOCK_LINES = 150;
// Browsers cap an element's height, so a longer file is shown a stretch at a time.
const STRETCH_LINES = 2000 * BLOCK_LINES;
// A file this short is drawn whole, so that the browser's own Find sees all of it.
const SHORT_FILE_LINES = 20 * BLOCK_LINES;
const LINE_LIMIT = 2000;

/** The first line of the block that holds `line`. */
export function blockStart(line, size = BLOCK_LINES) {
  return line - ((line - 1) % size);
}

export class FileLines {
  #blocks = new Map();
  #rows = new Map();
  #texts = new Map();
  #matches = new Map();
  #selection = [0, 0];

  /** `file` has the block around `line`, or all the rows of a listing. */
  constructor(file, line, query, signal) {
    Object.assign(this, { file, query, signal });
    this.first = file.partial ? 1 : blockStart(line, STRETCH_LINES);
    this.last = file.partial ? file.last_line : Math.min(file.last_line, this.first + STRETCH_LINES - 1);
    const body = h("div.lines-body", null, file.partial ? this.#listingRows() : this.#makeBlocks());
    this.element = h("div.lines", { tabindex: 0, role: "region", "aria-label": "Source text" }, body);
    this.element.style.setProperty("--digits", String(file.last_line).length);
    if (!file.partial) this.#watchBlocks();
  }

  row(line) {
    return this.#rows.get(line);
  }

  /** The nearest line in that direction that the file has. */
  step(line, direction) {
    if (!this.file.partial) return Math.min(this.file.last_line, Math.max(1, line + direction));
    const known = this.file.lines.map((entry) => entry.line);
    return (direction > 0 ? known.find((other) => other > line) : known.findLast((other) => other < line)) ?? line;
  }

  /** The line at the top of the screen. */
  get topLine() {
    if (!this.file.partial) return this.first + Math.floor(this.element.scrollTop / this.#lineHeight);
    return this.file.lines.find(({ line }) => this.row(line).offsetTop >= this.element.scrollTop)?.line ?? 1;
  }

  isOnScreen(line) {
    const [row, pane] = [this.row(line)?.getBoundingClientRect(), this.element.getBoundingClientRect()];
    return row !== undefined && row.bottom > pane.top && row.top < pane.bottom;
  }

  get #lineHeight() {
    return parseFloat(getComputedStyle(this.element).lineHeight);
  }

  select(first, last = first) {
    this.#selection = [first, last];
    for (const row of this.element.querySelectorAll(".selected")) row.classList.remove("selected");
    for (let line = first; line <= Math.min(last, this.last); line++) this.row(line)?.classList.add("selected");
  }

  /** Scrolls only if the line is off the screen: just far enough with `gently`, else to a third of the way down. */
  reveal(line, gently = false) {
    const { scrollTop, clientHeight } = this.element;
    const block = this.#blocks.get(blockStart(line));
    const top = block ? block.offsetTop + (line - blockStart(line)) * this.#lineHeight : this.row(line)?.offsetTop;
    if (top === undefined) return;
    const lowest = top + 2 * this.#lineHeight - clientHeight;
    if (scrollTop <= top && scrollTop >= lowest) return;
    this.element.scrollTop = gently ? Math.min(top, Math.max(lowest, scrollTop)) : top - clientHeight / 3;
  }

  mark(hits) {
    for (const { line, matches } of hits) {
      this.#matches.set(line, matches);
      const drawn = this.#texts.get(line);
      if (drawn) this.row(line).lastChild.replaceWith(this.#code(line, drawn.text, { inComment: drawn.inComment }));
    }
  }

  #code(line, text, state) {
    this.#texts.set(line, { text, ...state });
    return code(text, this.file.language, { matches: this.#matches.get(line), limit: LINE_LIMIT, state });
  }

  #row({ line, text }, state) {
    const link = h(
      "a.number",
      { href: fileAddress({ ...this.file, line }, this.query), tabindex: -1, "data-replace": true },
      line,
    );
    const row = h("div.line", { "data-line": line }, link, this.#code(line, text, state));
    row.classList.toggle("selected", line >= this.#selection[0] && line <= this.#selection[1]);
    this.#rows.set(line, row);
    return row;
  }

  #listingRows() {
    const gap = (from, to) =>
      from <= to &&
      h("div.gap", null, `${from < to ? `lines ${from}–${to} are` : `line ${from} is`} not in the listing`);
    const { lines, language } = this.file;
    return lines.map((entry, index) => [
      gap((lines[index - 1]?.line ?? 0) + 1, entry.line - 1),
      this.#row(entry, { inComment: startsInComment([entry.text], language) }),
    ]);
  }

  #makeBlocks() {
    for (let start = this.first; start <= this.last; start += BLOCK_LINES) {
      const block = h("div.block", { "data-start": start });
      block.style.setProperty("--lines", Math.min(BLOCK_LINES, this.last - start + 1));
      this.#blocks.set(start, block);
    }
    const goOn = (line, label) =>
      h("a.gap", { href: fileAddress({ ...this.file, line }, this.query) }, `${label} line ${number(line)}`);
    return [
      this.first > 1 && goOn(this.first - 1, "Back to"),
      [...this.#blocks.values()],
      this.last < this.file.last_line && goOn(this.last + 1, "On to"),
    ];
  }

  #watchBlocks() {
    const near = new Set();
    let timer;
    const loadNear = () => {
      for (const block of near) observer.unobserve(block);
      for (const block of near) attempt(block, () => this.#load(Number(block.dataset.start), BLOCK_LINES));
      near.clear();
    };
    const onChange = (entries) => {
      for (const { target, isIntersecting } of entries) near[isIntersecting ? "add" : "delete"](target);
      // Dragging the scroll bar passes many blocks that need not be fetched.
      clearTimeout(timer);
      timer = setTimeout(loadNear, 30);
    };
    const observer = new IntersectionObserver(onChange, { root: this.element, rootMargin: "1500px" });
    this.signal.addEventListener("abort", () => observer.disconnect());
    this.#draw(this.file.lines);
    const waiting = [...this.#blocks.values()].filter((block) => !block.firstChild);
    if (this.file.last_line > SHORT_FILE_LINES) for (const block of waiting) observer.observe(block);
    else if (waiting.length) attempt(waiting[0], () => this.#load(1, SHORT_FILE_LINES));
  }

  async #load(start, count) {
    const { source, path } = this.file;
    const part = await api.get("file", { source, path, start, end: start + count - 1, outline: false }, this.signal);
    if (part.last_line !== this.file.last_line)
      throw new Error("This file has changed since it was opened. Reload the page.");
    this.#draw(part.lines);
  }

  #draw(lines) {
    const state = {
      inComment:
        lines[0]?.line > 1 &&
        startsInComment(
          lines.map(({ text }) => text),
          this.file.language,
        ),
    };
    for (let at = 0; at < lines.length; at += BLOCK_LINES) {
      fill(
        this.#blocks.get(lines[at].line),
        lines.slice(at, at + BLOCK_LINES).map((entry) => this.#row(entry, state)),
      );
    }
  }
}
