// The query box, by ARIA's pattern for an editable combobox with a list. The focus never leaves the input.

import { append, fill, h } from "./dom.js";
import { unitOffsets } from "./text.js";

export class Combobox {
  #active = null;
  #underlay = h("div.underlay", { "aria-hidden": "true" });
  #actions = new WeakMap();
  #optionCount = 0;

  /** `onedit` follows typing. `onenter` and `onleave` are Enter and the down arrow with no option to act on. */
  constructor({ id = "options", label, placeholder, onedit, onenter, onleave, onopen, onclose }) {
    this.list = h("div.options", { id, role: "listbox", "aria-label": "Suggestions" });
    this.popup = h("div.popup", { hidden: true, onmousedown: (event) => event.preventDefault() }, this.list);
    this.input = h("input", {
      type: "text",
      role: "combobox",
      "aria-label": label,
      "aria-autocomplete": "list",
      "aria-controls": id,
      "aria-expanded": "false",
      placeholder,
      autocomplete: "off",
      autocapitalize: "off",
      spellcheck: "false",
      enterkeyhint: "search",
      oninput: () => {
        this.underline(null);
        this.retire();
        onedit({ completed: false });
      },
      onkeydown: (event) => this.#press(event),
      onscroll: () => (this.#underlay.scrollLeft = this.input.scrollLeft),
      onblur: () => this.close(),
    });
    Object.assign(this, { onedit, onenter, onleave, onopen, onclose });
    this.element = h("div.querybox", null, h("div.field", null, this.input, this.#underlay), this.popup);
  }

  get value() {
    return this.input.value;
  }

  set value(text) {
    if (text !== this.input.value) this.input.value = text;
    this.underline(null);
  }

  get isOpen() {
    return !this.popup.hidden;
  }

  get options() {
    return [...this.list.querySelectorAll("[role=option]")].filter((option) => this.#actions.has(option));
  }

  /** The options made so far answer an older query. They stay in view until replaced, but cannot be chosen. */
  retire() {
    this.activate(null);
    this.#actions = new WeakMap();
  }

  /** An option for the list. `action` runs when it is chosen. */
  option(kind, action, ...children) {
    const id = `${this.list.id}-${this.#optionCount++}`;
    const element = h(
      `div.option.${kind}`,
      { id, role: "option", "aria-selected": "false", onclick: () => this.#actions.get(element)?.() },
      children,
    );
    this.#actions.set(element, action);
    return element;
  }

  /** Puts `head` before the caret and `tail` after it, as if typed. */
  complete(head, tail) {
    this.value = head + tail;
    this.input.setSelectionRange(head.length, head.length);
    fill(this.list);
    this.close();
    this.onedit({ completed: !head.endsWith(":") && !head.endsWith("/") });
  }

  open() {
    if (!this.#active?.isConnected) this.activate(null);
    const hasOptions = this.list.querySelector("[role=option]") !== null;
    this.list.hidden = !hasOptions;
    this.popup.hidden = false;
    this.input.setAttribute("aria-expanded", String(hasOptions));
    this.onopen?.();
  }

  close() {
    this.activate(null);
    this.popup.hidden = true;
    this.input.setAttribute("aria-expanded", "false");
    this.onclose?.();
  }

  activate(option) {
    this.#active?.setAttribute("aria-selected", "false");
    this.#active = option;
    if (!option) return this.input.removeAttribute("aria-activedescendant");
    option.setAttribute("aria-selected", "true");
    option.scrollIntoView({ block: "nearest" });
    this.input.setAttribute("aria-activedescendant", option.id);
  }

  /** Underlines the word at `position`, in code points. Null takes the line away. */
  underline(position) {
    const isWrong = Number.isInteger(position);
    this.input.setAttribute("aria-invalid", String(isWrong));
    fill(this.#underlay);
    if (!isWrong) return;
    const start = unitOffsets(this.value)(position);
    const word = /^\S+/.exec(this.value.slice(start))?.[0] ?? " ";
    append(this.#underlay, this.value.slice(0, start), h("u", null, word), this.value.slice(start + word.length));
    this.#underlay.scrollLeft = this.input.scrollLeft;
  }

  #press(event) {
    if (event.isComposing || event.ctrlKey || event.metaKey) return;
    const options = this.isOpen ? this.options : [];
    const at = options.indexOf(this.#active);
    const isCompletion = this.#active?.classList.contains("completion");
    if (event.key === "ArrowDown" && !options.length) this.onleave();
    else if (event.key === "ArrowDown") this.activate(options[(at + 1) % options.length]);
    else if (event.key === "ArrowUp" && options.length) this.activate(at < 0 ? options.at(-1) : options[at - 1]);
    else if (event.key === "Enter") (this.#actions.get(this.#active) ?? this.onenter)();
    else if (event.key === "Tab" && isCompletion && !event.shiftKey) this.#actions.get(this.#active)();
    else if (event.key === "Escape" && this.isOpen) this.close();
    else return;
    event.preventDefault();
  }
}
