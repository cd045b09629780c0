// The sources that have a row's line. Each name opens that source's own line, whose number may differ.

import { h } from "../../shared/dom.js";
import { fileAddress } from "../addresses.js";

/** @typedef {{source: string, line: number}} Copy */
/** @typedef {Copy & {path: string, also?: Copy[]}} MergedHit */

const NAMES_SHOWN = 3;

/**
 * One place for each line that the row stands for, its own first.
 * @param {MergedHit} hit
 */
export function placesOf(hit) {
  return [hit, ...(hit.also ?? [])].map(({ source, line }) => ({ source, path: hit.path, line }));
}

/**
 * Nothing for a line that only one source has, which the file's heading names.
 * @param {MergedHit} hit
 * @param {string} query
 */
export function sourceNames(hit, query) {
  if (!hit.also) return null;
  const places = placesOf(hit);
  /** @param {Copy & {path: string}} place */
  const link = (place) =>
    h("a.tag", { href: fileAddress(place, query), title: `Line ${place.line} in ${place.source}` }, place.source);
  // The button takes the room of a name, so it never stands for just one.
  const rest = places.length > NAMES_SHOWN + 1 ? places.splice(NAMES_SHOWN) : [];
  /** @param {Event & {target: HTMLElement}} event */
  const onclick = ({ target }) => {
    const links = rest.map(link);
    target.replaceWith(...links);
    links[0].focus({ preventScroll: true });
  };
  const label = `+${rest.length} more sources`;
  const more =
    rest.length > 0 &&
    h("button.tag", { type: "button", title: label, "aria-label": label, onclick }, `+${rest.length}`);
  return h("span.shared-by", null, places.map(link), more);
}
