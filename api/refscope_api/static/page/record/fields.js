// A record's fields as a table that can be filtered.

import { h } from "../../shared/dom.js";
import { number, plural } from "../../shared/text.js";
import { fileAddress } from "../addresses.js";
import { table } from "../widgets.js";
import { recordAddress } from "./links.js";

/** @import {FieldDetail, Site, TableGenRecord} from "./types.js" */

// Code, strings and operands' names hold no records, and a word before `<` is a class.
const PIECES = /(\[\{[\s\S]*?\}\]|"[^"]*"|\$\w+|\w+<|[A-Za-z_]\w*)/;
const PLAIN_TYPE = /^(?:list<)*(?:bit|bits<\d+>|int|string|code)>*$/;

/**
 * `filter` hides the fields that lack one of its words in their name, their value or the files that set them.
 * @param {TableGenRecord} record
 * @returns {{element: HTMLElement, filter: (words: string) => void}}
 */
export function fieldTable(record) {
  const rows = Object.entries(record.fields).map(([name, value]) => row(record, name, value, record.details[name]));
  const texts = rows.map((each) => [...each.children].map((cell) => cell.textContent.toLowerCase()).join(" "));
  const count = h("p.quiet.count", { role: "status" });
  /** @param {string} words */
  const filter = (words) => {
    const wanted = words.toLowerCase().split(/\s+/);
    for (const [at, each] of rows.entries()) each.hidden = !wanted.every((word) => texts[at].includes(word));
    const shown = rows.filter((each) => !each.hidden).length;
    count.textContent = `${shown < rows.length ? `${number(shown)} of ` : ""}${plural(rows.length, "field")}`;
  };
  const fields = table(`Fields of ${record.name}`, ["Field", "Value", "Set at"], rows);
  return { element: h("div", null, count, rows.length > 0 && fields), filter };
}

/**
 * @param {TableGenRecord} record
 * @param {string} name
 * @param {string | null} value
 * @param {FieldDetail} detail
 * @returns {HTMLElement}
 */
function row(record, name, value, detail) {
  const text = value ?? detail.approximation ?? "";
  const settings = detail.set_at.map((setting, at) =>
    h(
      "li",
      null,
      placeLink(record.source, setting),
      setting.part && h("code.quiet", null, ` {${setting.part}}`),
      at === 0 && detail.given_at && [h("span.quiet", null, " from "), placeLink(record.source, detail.given_at)],
    ),
  );
  return h(
    "tr",
    null,
    h("th", { scope: "row" }, h("code", null, name), " ", h("code.quiet", null, detail.type)),
    h(
      "td",
      null,
      h("code.value", null, PLAIN_TYPE.test(detail.type) ? text : linked(record, text)),
      value === null && h("p.doubt", null, text ? "Not exact: " : "Not worked out: ", detail.reason),
    ),
    h("td", null, h("ul", null, settings)),
  );
}

/**
 * Each record in a value leads to its own view, as the same root sees it.
 * @param {TableGenRecord} record
 * @param {string} text
 */
function linked(record, text) {
  return text.split(PIECES).map((piece, at) => {
    const isRecord = at % 2 === 1 && /^\w+$/.test(piece) && !piece.startsWith("anonymous");
    return isRecord ? h("a", { href: recordAddress(piece, record.source, record.root) }, piece) : piece;
  });
}

/**
 * @param {string} source
 * @param {Site} site
 */
export function placeLink(source, { path, line }) {
  const href = fileAddress({ source, path, line }, "");
  return h("a.setting", { href, title: path }, `${path.split("/").at(-1)}:${line}`);
}
