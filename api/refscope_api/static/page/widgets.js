// Small controls that several views use.

import { isAbort } from "../shared/client.js";
import { fill, h } from "../shared/dom.js";
import { problemNotice } from "../shared/summary.js";
import { adviceList } from "./advice.js";
import { api } from "./session.js";
import { adoptToken } from "./token.js";

export function button(label, onclick, attributes) {
  return h("button.button", { type: "button", onclick, ...attributes }, label);
}

export function submit(label) {
  return h("button.button.primary", { type: "submit" }, label);
}

export function field(label, control) {
  return h("label.labelled", null, h("span", null, label), control);
}

export function textInput(name, value, attributes) {
  return h("input", { type: "text", name, value, spellcheck: "false", autocapitalize: "off", ...attributes });
}

/** `choices` are values, or `[value, label]` pairs. A `value` that is not among them is shown all the same. */
export function select(name, choices, value, attributes) {
  const pairs = choices.map((choice) => (Array.isArray(choice) ? choice : [choice, choice]));
  if (value && !pairs.some(([known]) => known === value)) pairs.push([value, value]);
  const options = pairs.map(([key, label]) => h("option", { value: key, selected: key === value }, label));
  return h("select", { name, ...attributes }, options);
}

export function sourceSelect(sources, value) {
  return select("source", [["", "all"], ...sources.map(({ name }) => name)], value);
}

/** `onsubmit` gets the fields' values by name. */
export function form(className, onsubmit, ...children) {
  const element = h(`form.${className}`, null, children);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    onsubmit(Object.fromEntries(new FormData(element)));
  });
  return element;
}

export function table(label, headings, rows) {
  const head = h(
    "tr",
    null,
    headings.map((heading) => h("th", { scope: "col" }, heading)),
  );
  const element = h("table", null, h("thead", null, head), h("tbody", null, rows));
  return h("div.table", { role: "region", "aria-label": label, tabindex: 0 }, element);
}

export function bar(fraction) {
  const element = h("span.bar", { "aria-hidden": "true" });
  element.style.setProperty("--fraction", fraction);
  return element;
}

/** An error, with the way on: a token where one is wanted, a better query, or another try where that may help. */
export function failure(error, retry) {
  if (error.status === 401) {
    // With no token, the server's message is about a header.
    const message = api.token ? error.message : "This needs a token, from whoever runs the server.";
    const notice = h("div", null, problemNotice({ message }));
    const useToken = ({ token }) =>
      attempt(notice, async () => {
        if (token.trim()) await adoptToken(token);
        if (notice.isConnected) retry();
      });
    return h("div", null, notice, form("fields", useToken, tokenField(), submit("Use token")));
  }
  if (error.advice?.length) return h("div", null, problemNotice(error), adviceList(error.advice));
  return problemNotice(error, mayPass(error) && button("Try again", retry));
}

export function mayPass(error) {
  return error.status === 0 || error.status === 429 || error.status >= 500;
}

export function tokenField(value) {
  return field("Token", h("input", { type: "password", name: "token", value, pattern: "[ -~]*", autocomplete: "off" }));
}

/** Runs `work`. If it fails, `slot` shows why. */
export async function attempt(slot, work) {
  try {
    await work();
  } catch (error) {
    if (isAbort(error)) return;
    const retry = () => attempt(fill(slot), work);
    fill(slot, failure(error, retry));
  }
}
