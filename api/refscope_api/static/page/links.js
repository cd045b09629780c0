// Links that open a line elsewhere, from templates written `Label=URL` or `Label@source=URL`.

import { h } from "../shared/dom.js";
import { preference } from "./preferences.js";
import { serverFacts } from "./session.js";

const ENTRY = /^([^=@]+?)\s*(?:@([\w.-]+))?\s*=\s*((?!javascript:|data:|vbscript:|blob:)[a-z][a-z\d+.-]*:\S+)$/i;
const PLACEHOLDER = /\{(source|path|line|column)\}/g;
const HOST_AND_PORT = /^[^:]*:\d+(?:[/?#]|$)/;
let templates = [];

/** `{label, source, url}`, or null if the entry is not a template. */
export function parseTemplate(entry) {
  const [, label, source, url] = ENTRY.exec(entry.trim()) ?? [];
  return url && !HOST_AND_PORT.test(url) && !/[{}]/.test(url.replace(PLACEHOLDER, "")) ? { label, source, url } : null;
}

export async function loadTemplates() {
  const { links } = await serverFacts();
  templates = [...links, ...preference("links").split("\n")].map(parseTemplate).filter(Boolean);
}

export function outsideLinks({ source, path, line, column = 1 }) {
  const values = { source, path: path.split("/").map(encodeURIComponent).join("/"), line, column };
  return templates
    .filter((template) => (template.source ?? source) === source)
    .map(({ label, url }) => {
      const href = url.replace(PLACEHOLDER, (_, name) => values[name]);
      return h("a.outside", { href, target: /^https?:/i.test(href) && "_blank", rel: "noreferrer" }, label);
    });
}
