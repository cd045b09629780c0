// Completions of the term being typed, as options of the combobox.

import { h } from "./dom.js";

export const TYPING_PAUSE = 90;
const COMPLETION_PAUSE = 40;
// The last word of `addUse in legalize* functions` is English, not the start of a symbol.
const END_OF_PHRASE = /\sin\s+(?:(?:all|the)\s+)?\S+\s+functions?$/i;

/**
 * Completes the text before the caret. `scope` is query text that goes before what was typed.
 * It gives no options when it fails: the search that runs beside it reports the cause.
 */
export async function completions(client, box, signal, { scope = "", limit = 8 } = {}) {
  const caret = box.input.selectionStart;
  const [typed, rest] = [box.value.slice(0, caret), box.value.slice(caret)];
  if (!/\S$/.test(typed) || /^\S/.test(rest) || END_OF_PHRASE.test(typed)) return [];
  await new Promise((resolve) => setTimeout(resolve, COMPLETION_PAUSE));
  const { suggestions } = await client
    .getInTurn("suggest", { q: scope + typed, limit }, signal)
    .catch(() => ({ suggestions: [] }));
  return suggestions
    .filter(({ query }) => query !== scope + typed)
    .map(({ value, kind, query, description }) => {
      const accept = () => box.complete(query.slice(scope.length), rest);
      return box.option(
        "completion",
        accept,
        h("code", { title: value }, h("bdi", null, value)),
        h("small", null, description || kind),
      );
    });
}
