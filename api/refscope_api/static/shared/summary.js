// What is said about an answer: how the query was understood, the totals, warnings and errors.

import { h } from "./dom.js";
import { plural } from "./text.js";

export function understood(query) {
  return h("span.understood", null, "Understood as ", h("code", null, query));
}

export function totals({ lines, functions, files, exact }) {
  const places = [functions > 0 && plural(functions, "function"), files > 0 && plural(files, "file")].filter(Boolean);
  return h(
    "span.totals",
    null,
    h("strong", null, exact ? "" : "At least ", plural(lines, "line")),
    places.length > 0 && ` in ${places.join(", ")}`,
    !exact && h("span.inexact", null, " (counting stopped early)"),
  );
}

export function warnings(messages) {
  return messages.map((message) => h("p.notice.warning", null, message));
}

export function problemNotice(error, ...actions) {
  const hint = error.hint && h("span.hint", null, " ", error.hint);
  return h("p.notice.problem", { role: "alert" }, h("span.detail", null, error.message), hint || null, actions);
}

/** A path whose file name stands out. */
export function pathLabel(path) {
  const cut = path.lastIndexOf("/") + 1;
  return h("span.path", null, h("span.directory", null, path.slice(0, cut)), h("wbr"), h("b", null, path.slice(cut)));
}
