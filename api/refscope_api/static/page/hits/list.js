// Hits grouped by file and then by function, with the next page fetched on demand.

import { fill, h } from "../../shared/dom.js";
import { pathLabel, warnings } from "../../shared/summary.js";
import { number } from "../../shared/text.js";
import { fileAddress } from "../addresses.js";
import { reload } from "../router.js";
import { api } from "../session.js";
import { attempt, button } from "../widgets.js";
import { chains } from "./chains.js";
import { FunctionGroup } from "./group.js";
import { placesOf } from "./sources.js";

export class HitList {
  #files = h("div.files");
  #footer = h("div.more");
  #legend = h("p.quiet.legend", { hidden: true }, "A row with several sources' names counts as a line in each.");
  #count = 0;
  #file;
  #group;

  /** `request` is what gave `page`. With `endless`, nearing the end fetches more. */
  constructor(request, page, signal, { endless = false } = {}) {
    Object.assign(this, { request, signal, total: page.total, query: page.query, warned: new Set(page.warnings) });
    this.element = h("div.hits", null, chains(page.hits, page.query), this.#legend, this.#files, this.#footer);
    if (endless) {
      const onNear = (entries) => entries.some((entry) => entry.isIntersecting && entry.target.click());
      this.observer = new IntersectionObserver(onNear, { rootMargin: "1200px" });
      signal.addEventListener("abort", () => this.observer.disconnect());
    }
    this.#add(page);
  }

  #add({ hits, next_cursor: cursor }) {
    const touched = new Set();
    for (const hit of hits) {
      if (hit.source !== this.#file?.source || hit.path !== this.#file.path) this.#startFile(hit);
      if (!this.#group?.holds(hit)) {
        this.#group = new FunctionGroup(hit, this.query, this.signal);
        this.#file.body.append(this.#group.element);
      }
      this.#group.add(hit);
      touched.add(this.#group);
    }
    for (const group of touched) group.draw();
    this.#count += hits.flatMap(placesOf).length;
    if (hits.some((hit) => hit.also)) this.#legend.hidden = false;
    this.observer?.disconnect();
    if (!cursor) return fill(this.#footer);
    const more = button("Show more", () => attempt(fill(this.#footer, "Loading…"), () => this.#fetch(cursor)));
    this.observer?.observe(more);
    const total = `${this.total.exact ? "" : "at least "}${number(Math.max(this.total.lines, this.#count))}`;
    return fill(this.#footer, more, h("span.quiet", null, `${number(this.#count)} of ${total} lines shown`));
  }

  async #fetch(cursor) {
    try {
      const page = await api.get("search", { ...this.request, cursor }, this.signal);
      this.#files.before(...warnings(page.warnings.filter((text) => !this.warned.has(text) && this.warned.add(text))));
      this.#add(page);
    } catch (error) {
      if (error.status !== 410) throw error;
      fill(this.#footer, warnings(["These results have expired, and there are more."]), button("Search again", reload));
    }
  }

  #startFile(hit) {
    const body = h("div");
    const toggle = h("button.fold", { type: "button", "aria-expanded": "true", "aria-label": `Hits in ${hit.path}` });
    toggle.addEventListener("click", () => {
      body.hidden = !body.hidden;
      toggle.ariaExpanded = String(!body.hidden);
    });
    const title = h("h2", null, h("a", { href: fileAddress(hit, this.query) }, pathLabel(hit.path)));
    const tags = [listingTag(hit), h("span.tag", null, hit.source)];
    this.#files.append(h("section.file", null, h("div.file-head", null, toggle, title, tags), body));
    this.#file = { source: hit.source, path: hit.path, body };
    this.#group = null;
  }
}

export function listingTag({ partial }) {
  const title = "Only the rows of a listing are known of this file";
  return partial && h("span.tag.partial", { title }, "listing");
}
