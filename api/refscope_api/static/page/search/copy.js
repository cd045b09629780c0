// Copies a query's whole answer as a listing, or the curl command that asks for it.

import { isAbort } from "../../shared/client.js";
import { fill, h } from "../../shared/dom.js";
import { number, plural } from "../../shared/text.js";
import { api } from "../session.js";
import { button } from "../widgets.js";
import { copyText } from "./clipboard.js";

const PAGE_LINES = 1000;
const MOST_PAGES = 50;

export function copyButtons({ query }, signal) {
  const outcome = h("span.quiet.outcome", { role: "status" });
  // Fetching a long listing can outlast the click's permission to copy. A second click needs no fetching.
  const deliver = async (copy) =>
    fill(
      outcome,
      (await copyText(copy.text))
        ? copy.message
        : ["The browser wants another click. ", button("Copy now", () => deliver(copy))],
    );
  const copyButton = (label, produce) =>
    button(label, async () => {
      outcome.textContent = "Copying…";
      try {
        await deliver(await produce());
      } catch (error) {
        if (!isAbort(error)) outcome.textContent = `Not copied: ${error.message}`;
      }
    });
  return [
    outcome,
    copyButton("Copy listing", () => listing(query, signal)),
    copyButton("Copy curl", () => ({ text: curl(query), message: "Copied" })),
  ];
}

async function listing(query, signal) {
  const rows = [];
  let cursor, heading;
  for (let pages = 0; pages === 0 || (cursor && pages < MOST_PAGES); pages++) {
    const parameters = { q: query, format: "listing", limit: PAGE_LINES, cursor };
    const { text, headers } = await api.exchange("GET", "search", { parameters, signal });
    for (const row of text.split("\n").slice(0, -1)) {
      // A file that runs over a page's end is named again on the next page.
      if (row !== heading) rows.push(row);
      if (row.startsWith("xref: ")) heading = row;
    }
    const next = /<([^>]*)>;\s*rel="next"/.exec(headers.get("Link") ?? "")?.[1];
    cursor = next && new URL(next, api.server).searchParams.get("cursor");
  }
  const count = rows.filter((row) => /^\d/.test(row)).length;
  const message = cursor
    ? `Copied only the first ${number(count)} lines; refscope find prints all`
    : `Copied ${plural(count, "line")}`;
  return { text: `${rows.join("\n")}\n`, message };
}

// The token is named, not pasted: commands end up in chats and tickets.
function curl(query) {
  const quoted = (text) => `'${text.replaceAll("'", String.raw`'\''`)}'`;
  const authorization = api.token ? ' -H "Authorization: Bearer $REFSCOPE_TOKEN"' : "";
  return `curl -sG ${quoted(api.url("search").href)}${authorization} --data-urlencode ${quoted(`q=${query}`)}`;
}
