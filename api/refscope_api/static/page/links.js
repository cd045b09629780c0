// Links that open a line elsewhere, from templates written `Label=URL` or `Label@source=URL`.

import { h } from "../shared/dom.js";
import { preference } from "./preferences.js";
import { listSources, serverFacts } from "./session.js";

// From link_templates.py.
const RULE = JSON.parse(document.querySelector("meta[name=link-rule]").content);
const ENTRY = new RegExp(RULE.entry);
let templates = [];
let revisions = new Map();

/** Why the entry is not a template, or null if it is one. */
export function templateFault(entry) {
  const url = ENTRY.exec(entry.trim())?.[3];
  if (!url) return RULE.not_an_entry;
  for (const { pattern, message, ignore_case } of RULE.faults) {
    const found = new RegExp(pattern, ignore_case ? "i" : "").exec(url);
    if (found) return message.replace("$&", () => found[0]);
  }
  return null;
}

/** `{label, source, url}`, or null if the entry is not a template. */
export function parseTemplate(entry) {
  if (templateFault(entry)) return null;
  const [, label, source, url] = ENTRY.exec(entry.trim());
  return { label, source, url };
}

export async function loadTemplates() {
  const { links } = await serverFacts();
  templates = [...links, ...preference("links").split("\n")].map(parseTemplate).filter(Boolean);
  // Asked for each view, since a source may have moved to another commit.
  const sources = templates.some(needsRevision) ? await listSources() : [];
  revisions = new Map(sources.map((source) => [source.name, source]));
}

const needsRevision = ({ url }) => url.includes("{revision}");

export function outsideLinks({ source, path, line, column = 1 }) {
  const { revision, modified } = revisions.get(source) ?? {};
  const values = { source, path: path.split("/").map(encodeURIComponent).join("/"), line, column, revision };
  return templates
    .filter((template) => (template.source ?? source) === source && (revision || !needsRevision(template)))
    .map((template) => {
      const href = template.url.replace(/\{(\w+)\}/g, (_, name) => values[name]);
      const title = modified && needsRevision(template) && `${source} differs from this commit, so the line may too`;
      const target = /^https?:/i.test(href) && "_blank";
      return h("a.outside", { href, title, target, rel: "noreferrer" }, template.label);
    });
}
