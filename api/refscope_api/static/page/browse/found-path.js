// A path that fits what was typed: its name, then its folder, with the characters that fit marked.

import { h } from "../../shared/dom.js";
import { listed } from "../../shared/text.js";
import { runsOf } from "../lists.js";

/** @import {FoundPath} from "./types.js" */

const SOURCES_NAMED = 2;

/**
 * @param {FoundPath} found
 * @param {number | null} line
 * @param {boolean} withSources
 */
export function foundPath({ path, sources, marks }, line, withSources) {
  const marked = new Set(marks);
  const characters = [...path].map((text, index) => ({ text, isMarked: marked.has(index) }));
  const slash = characters.findLastIndex(({ text }) => text === "/");
  return [
    h("b", null, withMarks(characters.slice(slash + 1)), line && `:${line}`),
    " ",
    h("span.directory", null, h("bdi", null, withMarks(characters.slice(0, Math.max(slash, 0))))),
    withSources && [" ", h("small", { title: sources.join(", ") }, listed(sources, SOURCES_NAMED))],
  ];
}

/** @typedef {{text: string, isMarked: boolean}} Character */

/** @param {Character[]} characters */
function withMarks(characters) {
  /** @type {Character[][]} */
  const runs = runsOf(
    characters,
    (/** @type {Character} */ a, /** @type {Character} */ b) => a.isMarked === b.isMarked,
  );
  return runs.map((run) => {
    const text = run.map((character) => character.text).join("");
    return run[0].isMarked ? h("mark", null, text) : text;
  });
}
