// A folder's entries as a table. Nearing its end fetches more, and until all are there it says how many are left.

import { append, fill, h } from "../../shared/dom.js";
import { number, plural } from "../../shared/text.js";
import { api } from "../session.js";
import { byteSize } from "../sources/units.js";
import { attempt, button, table } from "../widgets.js";
import { entryAddress } from "./address.js";

/** @import {Entry, Tree} from "./types.js" */

export const PAGE_ENTRIES = 300;
const LARGEST_PAGE = 5000;

/**
 * @param {Tree} first
 * @param {AbortSignal} signal
 */
export function pagedEntries(first, signal) {
  const { source, path } = first;
  const [header, element, footer] = [h("div.more"), entryTable([]), h("div.more")];
  let cursor = first.next_cursor;
  let [isFetching, wantsAll] = [false, false];
  const body = element.querySelector("tbody");
  /** @param {IntersectionObserverEntry[]} seen */
  const onNear = (seen) => seen.some((each) => each.isIntersecting) && fetchMore(false);
  const observer = new IntersectionObserver(onNear, { rootMargin: "1200px" });
  signal.addEventListener("abort", () => observer.disconnect());

  /** @param {Tree} page */
  function add(page) {
    append(
      body,
      page.entries.map((entry) => entryRow(entry, source)),
    );
    cursor = page.next_cursor;
    const count = () => h("span.quiet", null, `${number(body.rows.length)} of ${number(page.total)} entries shown`);
    // The browser's Find sees only the rows that are there.
    fill(header, cursor && [button("Show all", () => fetchMore(true)), count()]);
    const more = button("Show more", () => fetchMore(false));
    fill(footer, cursor && [more, count()]);
    if (cursor) observer.observe(more);
  }

  /** @param {boolean} all */
  function fetchMore(all) {
    wantsAll ||= all;
    observer.disconnect();
    attempt(all ? header : footer, async () => {
      if (isFetching || !cursor) return;
      isFetching = true;
      try {
        do add(await api.get("tree", { source, path, cursor, limit: wantsAll ? LARGEST_PAGE : PAGE_ENTRIES }, signal));
        while (wantsAll && cursor);
      } finally {
        isFetching = false;
      }
    });
  }

  add(first);
  return [header, element, footer];
}

/** @param {HTMLElement[]} rows */
export function entryTable(rows) {
  const element = table("Entries", ["Name", "Contents", "Lines", "Size"], rows);
  element.classList.add("entry-table");
  return element;
}

/**
 * @param {Entry} entry
 * @param {string} source
 */
export function entryRow(entry, source) {
  const link = h(`a.stop.${entry.folder ? "is-folder" : "is-file"}`, { href: entryAddress(source, entry) }, entry.name);
  const cells = [
    [link, entry.partial && [" ", h("span.tag.partial", null, "listing")]],
    entry.files === null ? entry.language : plural(entry.files, "file"),
    number(entry.lines),
    byteSize(entry.size),
  ];
  return h(
    "tr",
    null,
    cells.map((content) => h("td", null, content)),
  );
}
