// How TableGen arrives at a generated name: each step from the outermost defm to the def.

import { code, commonIndent } from "../../shared/code.js";
import { h } from "../../shared/dom.js";
import { fileAddress } from "../addresses.js";
import { recordAddress } from "../record/links.js";
import { placesOf } from "./sources.js";

const CHAINS_SHOWN = 5;

/** Hits come in line order, which is seldom the chain's order: this gives the chains that run through `hits`. */
export function chains(hits, query) {
  const placeKey = ({ source, path, line }) => `${source}:${line}:${path}`;
  const byPlace = new Map(hits.flatMap((hit) => placesOf(hit).map((place) => [placeKey(place), hit])));
  const found = new Map();
  for (const { source, matches } of hits) {
    for (const { symbol, chain, role } of matches.filter((match) => match.chain?.length > 1)) {
      const steps = chain.map((site) => ({ source, ...site }));
      found.set(`${symbol}\n${steps.map(placeKey).join("\n")}`, { symbol, steps, role });
    }
  }
  const step = (place) => {
    const hit = byPlace.get(placeKey(place));
    const link = h(
      "a",
      { href: fileAddress(place, query), title: place.path },
      `${place.path.split("/").at(-1)}:${place.line}`,
    );
    return h(
      "li",
      null,
      link,
      hit && code(hit.text, hit.language, { matches: hit.matches, indent: commonIndent([hit.text]) }),
    );
  };
  const figures = [...found.values()].slice(0, CHAINS_SHOWN).map(({ symbol, steps, role }) => {
    const { source, path } = steps[0];
    const name = h("a", { href: recordAddress(symbol, source, role === "def" ? path : "") }, h("code", null, symbol));
    const caption = h("figcaption", null, role === "def" ? "How " : "How a pattern for ", name, ` is generated in ${source}`);
    return h("figure.chain", null, caption, h("ol", null, steps.map(step)));
  });
  return [
    figures,
    found.size > CHAINS_SHOWN &&
      h("p.quiet", null, "Only the first chains are drawn. Search for one name to see its own."),
  ];
}
