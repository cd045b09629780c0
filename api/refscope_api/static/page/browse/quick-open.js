// The dialog that opens a file by part of its name.

import { latestOnly } from "../../shared/client.js";
import { Combobox } from "../../shared/combobox.js";
import { fill, h } from "../../shared/dom.js";
import { warnings } from "../../shared/summary.js";
import { number, plural } from "../../shared/text.js";
import { address } from "../addresses.js";
import { navigate } from "../router.js";
import { api, listSources } from "../session.js";
import { attempt, button, field, sourceSelect } from "../widgets.js";
import { foundPath } from "./found-path.js";

/** @import {FoundPath, FoundPaths} from "./types.js" */

const MOST_PATHS = 50;
const HINT = "Part of a name, its initials, or pieces of a path. End with :120 to go to a line.";

/** @param {{source: string, path: string}} [folder] keeps to this folder. Without it, the view's source is offered. */
export function openQuickOpen(folder) {
  if (document.querySelector(".quick-open")) return;
  const here = Object.fromEntries(new URLSearchParams(location.search));
  const nextLookup = latestOnly();
  const [status, problem, picker] = [h("p.quiet", { role: "status" }), h("div"), h("div")];
  let source = folder?.source ?? here.source ?? "";
  let hasSeveral = false;
  /** @type {Promise<void>} */
  let arrival;
  /** @type {FoundPaths} */
  let shown;

  const box = new Combobox({
    id: "paths",
    label: "File name",
    placeholder: folder ? `Go to a file in ${folder.path || folder.source}` : "Go to file",
    onedit: lookUp,
    // Enter may come before the answer to what was typed. A lookup that fails leaves no option to click.
    onenter: () => Promise.allSettled([arrival]).then(() => dialog.open && box.options[0]?.click()),
    onleave: reopen,
    onopen: undefined,
    onclose: undefined,
  });

  // The combobox hides its list when it loses the focus.
  function reopen() {
    if (!box.options.length) return;
    box.open();
    box.activate(box.options[0]);
  }

  function lookUp() {
    const signal = nextLookup();
    // A line number alone means the file on screen.
    const q = here.view === "file" && /^:\d/.test(box.value) ? `/${here.path}${box.value}` : box.value;
    box.retire();
    const ask = async () => {
      const parameters = { q, source, folder: folder?.path, near: here.path, limit: MOST_PATHS };
      if (q.trim()) return show(await api.getInTurn("paths", parameters, signal));
      fill(box.list);
      box.close();
      status.textContent = HINT;
    };
    attempt(fill(problem), () => (arrival = ask()));
  }

  /** @param {FoundPaths} answer */
  function show(answer) {
    shown = answer;
    const { total, paths, line, warnings: messages } = answer;
    /** @param {FoundPath} found */
    const option = (found) => box.option("found", () => go(found, line), foundPath(found, line, hasSeveral && !source));
    fill(box.list, paths.map(option));
    box.close();
    reopen();
    fill(problem, warnings(messages));
    if (!total) status.textContent = `No file in ${folder?.path || source || "any source"} fits.`;
    else if (total === paths.length) status.textContent = plural(total, "file");
    else status.textContent = `The best ${paths.length} of ${number(total)} files. Type more.`;
  }

  /**
   * @param {FoundPath} found
   * @param {number | null} line
   */
  function go({ path, sources }, line) {
    close();
    navigate(address({ view: "file", source: sources.includes(here.source) ? here.source : sources[0], path, line }));
  }

  /** @param {{name: string}[]} sources */
  function offerSources(sources) {
    hasSeveral = sources.length > 1;
    const select = sourceSelect(sources, source);
    select.addEventListener("change", () => {
      source = select.value;
      lookUp();
    });
    fill(picker, sources.some(({ name }) => name !== (source || sources[0].name)) && field("In", select));
    if (!hasSeveral || source || !box.options.length) return;
    // The paths on show were drawn without their sources.
    const chosen = box.options.findIndex((option) => option.ariaSelected === "true");
    show(shown);
    if (chosen > 0) box.activate(box.options[chosen]);
  }

  function close() {
    nextLookup();
    removeEventListener("popstate", close);
    dialog.close();
    dialog.remove();
  }

  const attributes = {
    "aria-label": "Go to file",
    onclose: close,
    onclick: (/** @type {MouseEvent} */ event) => event.target === dialog && close(),
    onkeydown(/** @type {KeyboardEvent} */ event) {
      if (event.key !== "Escape" || event.isComposing) return;
      event.preventDefault();
      close();
    },
  };
  const footer = h("div.quick-open-foot", null, status, picker, button("Close", close));
  /** @type {HTMLDialogElement} */
  const dialog = h("dialog.quick-open", attributes, h("div", null, box.element, problem, footer));
  box.input.addEventListener("focus", reopen);
  addEventListener("popstate", close);
  document.body.append(dialog);
  dialog.showModal();
  lookUp();
  // If the server will not say, the lookup shows why.
  if (!folder) listSources().then(offerSources, () => {});
}
