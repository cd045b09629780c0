// Removes the file on screen from its source.

import { address } from "../addresses.js";
import { navigate } from "../router.js";
import { api } from "../session.js";
import { untilOver } from "../sources/polling.js";
import { attemptWrite } from "../sources/writes.js";
import { button } from "../widgets.js";

/**
 * @param {string} source
 * @param {string} path
 * @param {HTMLElement} problem shows why it failed
 */
export function removeButton(source, path, problem) {
  async function remove() {
    const route = `sources/${encodeURIComponent(source)}/files`;
    element.textContent = "Removing…";
    try {
      const job = await untilOver(await api.send("DELETE", route, { parameters: { path } }));
      if (job.state !== "done") throw new Error(job.error ?? `The removal of ${path} was cancelled.`);
    } finally {
      element.textContent = "Remove file";
    }
    if (element.isConnected) navigate(address({ view: "sources" }), { replace: true });
  }

  const ask = () =>
    confirm(`Remove ${path} from ${source}? It can no longer be searched.`) &&
    attemptWrite(`remove ${source}/${path}`, problem, remove);
  /** @type {HTMLElement} */
  const element = button("Remove file", ask, { class: "button remove" });
  return element;
}
