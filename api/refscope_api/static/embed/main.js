// <refscope-search server="..." source="...">: the search box, for any page.

import styles from "./embed.css" with { type: "css" };
import { Client, isAbort, latestOnly, pause, queryString } from "../shared/client.js";
import { Combobox } from "../shared/combobox.js";
import { completions, TYPING_PAUSE } from "../shared/completions.js";
import { append, fill, h } from "../shared/dom.js";
import { problemNotice, totals, understood, warnings } from "../shared/summary.js";
import { term } from "../shared/text.js";
import { adviceOptions } from "./advice.js";
import { floatUnder } from "./floating.js";
import { hitGroups } from "./hits.js";

const PAGE_LINES = 40;
const COMPLETIONS = 4;
const PATIENCE = 500;
const NO_TOKEN = "This search needs a token. Whoever runs this page must set the search box's token attribute.";
const SCRIPT_HOME = new URL("./", document.currentScript?.src || location.href).href;

class RefscopeSearch extends HTMLElement {
  static observedAttributes = ["server", "source", "token", "query", "label", "placeholder"];

  #nextSearch = latestOnly();
  #status = h("div.status", { role: "status" });
  #token = null;
  #isCurrent = false;
  #box = new Combobox({
    onedit: ({ completed }) => this.#search(TYPING_PAUSE, !completed),
    onenter: () => this.#search(0),
    onleave: () => this.#reopen(),
    onopen: () => this.#float(true),
    onclose: () => this.#float(false),
  });
  #float = floatUnder(this.#box.popup, this.#box.input);

  constructor() {
    super();
    const root = this.attachShadow({ mode: "open", delegatesFocus: true });
    root.adoptedStyleSheets = [styles];
    root.append(this.#box.element);
    const { input, popup } = this.#box;
    input.part = "input";
    popup.part = "popup";
    popup.prepend(this.#status);
    input.addEventListener("click", () => this.#reopen());
    // The host page has its own shortcuts, and cannot see that its keys are being typed into an input.
    input.addEventListener(
      "keydown",
      (event) => event.key.length === 1 && !event.ctrlKey && !event.metaKey && event.stopPropagation(),
    );
  }

  connectedCallback() {
    // A property that was set before the element was defined would hide its accessor.
    for (const name of ["token", "value"].filter((name) => Object.hasOwn(this, name))) {
      const early = this[name];
      delete this[name];
      this[name] = early;
    }
    this.#label();
  }

  disconnectedCallback() {
    this.#nextSearch();
    this.#box.close();
  }

  attributeChangedCallback(name, _, value) {
    if (name === "label" || name === "placeholder") return this.#label();
    if (name === "query") this.#box.value = value ?? "";
    return this.#invalidate();
  }

  get value() {
    return this.#box.value;
  }

  set value(query) {
    this.#box.value = query;
    this.#invalidate();
  }

  /** As a property, the token stays out of the markup. */
  set token(token) {
    this.#token = token;
    this.#invalidate();
  }

  #label() {
    this.#box.input.ariaLabel = this.getAttribute("label") ?? "Search the code";
    this.#box.input.placeholder = this.getAttribute("placeholder") ?? "Search the code";
  }

  #invalidate() {
    this.#nextSearch();
    this.#box.retire();
    this.#isCurrent = false;
    if (this.#box.isOpen) this.#search(0);
  }

  #reopen() {
    if (this.#isCurrent) this.#box.open();
    else this.#search(0);
  }

  async #search(delay, withCompletions = false) {
    const signal = this.#nextSearch();
    const box = this.#box;
    this.#isCurrent = false;
    if (!box.value.trim()) return box.close();
    box.popup.ariaBusy = "true";
    const slow = setTimeout(() => signal.aborted || this.#sayWaiting(), PATIENCE);
    try {
      const server = new URL(this.getAttribute("server") || SCRIPT_HOME, location.href).href.replace(/\/?$/, "/");
      const client = new Client(server, this.#token ?? this.getAttribute("token") ?? "");
      const source = this.getAttribute("source");
      // It goes first, where no unfinished term can swallow it.
      const scope = source ? `${term("source", source)} ` : "";
      const request = { q: scope + box.value, limit: PAGE_LINES, explain: false };
      await pause(delay, signal);
      // A query that is refused may still have completions.
      const [offers, answer] = await Promise.allSettled([
        withCompletions && completions(client, box, signal, { scope, limit: COMPLETIONS }),
        client.get("search", request, signal),
      ]);
      signal.throwIfAborted();
      fill(box.list, offers.value);
      box.list.scrollTop = 0;
      if (answer.value) this.#show(client, request, answer.value, scope, signal);
      else this.#fail(answer.reason, scope);
    } catch (error) {
      if (isAbort(error)) return;
      fill(box.list);
      this.#fail(error);
    } finally {
      clearTimeout(slow);
    }
    box.popup.ariaBusy = null;
    if (this.shadowRoot.activeElement) box.open();
  }

  #sayWaiting() {
    fill(this.#status, h("div.summary", null, "Searching…"));
    if (this.shadowRoot.activeElement) this.#box.open();
  }

  #fail(error, scope = "") {
    this.#box.underline(Math.max(0, error.position - scope.length));
    const lacksToken = error.status === 401 && !(this.#token ?? this.getAttribute("token"));
    fill(this.#status, problemNotice(lacksToken ? { message: NO_TOKEN } : error));
    this.#box.list.prepend(...adviceOptions(this.#box, error.advice ?? [], scope));
  }

  #show(client, request, page, scope, signal) {
    this.#isCurrent = true;
    fill(this.#status, h("div.summary", null, totals(page.total), understood(page.query)), warnings(page.warnings));
    const offers = page.advice.map(({ query }) => ({ query, message: "from the warning" }));
    append(this.#box.list, adviceOptions(this.#box, offers, scope));
    this.#addHits(client, request, page, signal);
    if (page.total.exact && !page.total.lines) this.#explain(client, request.q, scope, signal).catch(() => {});
    this.dispatchEvent(new CustomEvent("refscope-results", { detail: page, bubbles: true, composed: true }));
  }

  // It follows the answer, which is whole without it. Half-typed names are not worth explaining.
  async #explain(client, q, scope, signal) {
    await pause(PATIENCE, signal);
    const why = await client.getInTurn("explain", { q }, signal);
    append(this.#box.list, adviceOptions(this.#box, why.advice, scope));
    if (!why.advice.length) append(this.#status, warnings(why.warnings));
    if (this.#box.isOpen) this.#box.open();
  }

  #addHits(client, request, page, signal) {
    const box = this.#box;
    append(
      box.list,
      hitGroups(box, page.hits, (hit) => this.#choose(client, hit, page.query)),
    );
    if (!page.next_cursor) return;
    const fetchMore = async () => {
      observer.disconnect();
      if (more.ariaBusy) return;
      more.ariaBusy = "true";
      try {
        const next = await client.get("search", { ...request, cursor: page.next_cursor }, signal);
        const at = box.options.indexOf(more);
        more.remove();
        append(this.#status, warnings(next.warnings.filter((text) => !page.warnings.includes(text))));
        this.#addHits(client, request, next, signal);
        if (more.ariaSelected === "true") box.activate(box.options[at]);
      } catch (error) {
        more.ariaBusy = null;
        if (!isAbort(error)) append(this.#status, problemNotice(error));
      }
    };
    const more = box.list.appendChild(box.option("more", fetchMore, "More hits…"));
    const observer = new IntersectionObserver((entries) => entries.at(-1).isIntersecting && fetchMore(), {
      root: box.list,
    });
    observer.observe(more);
    signal.addEventListener("abort", () => observer.disconnect());
  }

  #choose(client, hit, query) {
    const url = `${client.server}?${queryString({ view: "file", source: hit.source, path: hit.path, line: hit.line, q: query })}`;
    this.#box.close();
    const event = new CustomEvent("refscope-select", {
      detail: { ...hit, query, url },
      bubbles: true,
      composed: true,
      cancelable: true,
    });
    if (this.dispatchEvent(event)) window.open(url, "_blank", "noopener");
  }
}

if (!customElements.get("refscope-search")) customElements.define("refscope-search", RefscopeSearch);
