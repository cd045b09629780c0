// Takes in pasted and dropped text. Only the server knows what a listing, a patch or a compiler's output looks like.

import { api } from "./session.js";

// No query is this long, so such a text goes to the box for pasting, which can say what is wrong with it.
const LONGEST_QUERY = 20_000;

/** @typedef {{kind: "listing" | "output" | "patch", certain: boolean}} Recognised */

// The search box asks, and then the view that it opens. A log of megabytes is sent only once.
/** @type {{text: string, answer: Recognised} | undefined} */
let last;

/**
 * @param {string} text
 * @param {AbortSignal} [signal]
 * @returns {Promise<Recognised>}
 */
export async function recognise(text, signal) {
  if (last?.text !== text) last = { text, answer: await api.send("POST", "recognise", { body: text, signal }) };
  return last.answer;
}

/**
 * Null for what may be a query. If the server cannot be asked, the search or view that follows shows the reason.
 * @param {string} text
 */
export async function kindOf(text) {
  const answer = /\S\s+\S/.test(text) ? await recognise(text).catch(() => null) : null;
  if (answer?.certain) return answer.kind;
  return text.length > LONGEST_QUERY ? "output" : null;
}

/**
 * @param {HTMLElement} control
 * @param {(text: string, isFile: boolean) => unknown} receive
 */
export function onDrop(control, receive) {
  control.addEventListener("dragover", (event) => {
    if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
  });
  control.addEventListener("drop", async (event) => {
    const [file, text] = [event.dataTransfer?.files[0], event.dataTransfer?.getData("text") ?? ""];
    if (!file && !/\S\s+\S/.test(text)) return;
    event.preventDefault();
    // Some views take a file that is dropped anywhere.
    event.stopPropagation();
    receive(file ? await textOf(file) : text, Boolean(file));
  });
}

/**
 * PowerShell saves a program's output in UTF-16.
 * @param {File} file
 */
async function textOf(file) {
  return new Promise((resolve, reject) => {
    // Unlike `file.text()`, this heeds a byte-order mark.
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result);
    reader.onerror = () => reject(reader.error);
    reader.readAsText(file);
  });
}
