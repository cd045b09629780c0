// The help on query terms, drawn from the server's list of them.

import { Problem } from "../shared/client.js";
import { h } from "../shared/dom.js";

/** @typedef {{name: string, aliases: string[], description: string, example: string}} Term */

/**
 * @param {AbortSignal} signal
 * @returns {Promise<HTMLElement[]>}
 */
export async function termHelp(signal) {
  const response = await fetch("assets/terms.json", { signal });
  if (!response.ok) throw new Problem(response.status, await response.json().catch(() => ({})));
  /** @type {Term[]} */
  const terms = await response.json();
  return [
    h("p.quiet", null, "A hit is a line that meets every term. ", code("-term"), " negates one."),
    h("dl.terms", null, terms.map(entry)),
  ];
}

/** @param {Term} term */
function entry({ name, aliases, description, example }) {
  const spellings = [name, ...aliases].map((spelling) => `${spelling}:`).join(" ");
  return [h("dt", null, code(spellings)), h("dd", null, description), h("dd.example", null, code(example))];
}

/** @param {string} text */
function code(text) {
  return h("code", null, text);
}
