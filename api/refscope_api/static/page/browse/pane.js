// The place for the tree beside a file or a folder. Each source has one tree, which moves from view to view.

import { fill, h } from "../../shared/dom.js";
import { preference, setPreference } from "../preferences.js";
import { listSources } from "../session.js";
import { button, failure } from "../widgets.js";
import { FolderTree } from "./tree.js";

/** @typedef {{tree: FolderTree, problem: HTMLElement, element: HTMLElement, show: () => void, stamp?: string}} Panel */

// On a narrower screen the tree lies above the view, and is shown only until something is chosen from it.
const BESIDE = matchMedia("(min-width: 860px)");
const ROOMY = matchMedia("(min-width: 1100px)");
/** @type {Map<string, Panel>} */
const panels = new Map();

/**
 * `toggle` shows and hides `element`. The view calls `shown` whenever it is put on screen.
 * @param {string} source
 * @param {{path: string, folder: boolean}} entry what the view shows
 */
export function treePane(source, entry) {
  const panel = panelOf(source);
  const element = h("div.tree-pane", { hidden: true });
  const toggle = button("Folders", () => choose(element.hidden), { class: "button tree-toggle", title: "Folders (f)" });

  /** @param {boolean} isShown */
  function choose(isShown) {
    if (BESIDE.matches) setPreference("tree", isShown ? "shown" : "hidden");
    setShown(isShown);
    if (isShown) panel.tree.element.focus({ preventScroll: true });
  }

  /** @param {boolean} isShown */
  function setShown(isShown) {
    element.hidden = !isShown;
    toggle.ariaExpanded = String(isShown);
    if (!isShown) return;
    if (!element.contains(panel.element)) fill(element, panel.element);
    panel.show = () => panel.tree.reveal(entry);
    if (panel.problem.firstChild) refetch(panel);
    else panel.show();
    refetchIfChanged(source, panel);
  }

  function shown() {
    const chosen = preference("tree");
    setShown(BESIDE.matches && (chosen ? chosen === "shown" : ROOMY.matches));
    // In a window that turns narrow, the tree would push the view off the screen.
    BESIDE.onchange = () => element.isConnected && shown();
  }

  return { element, toggle, shown };
}

/** Says whether the view has a tree. */
export function focusTree() {
  /** @type {HTMLElement | null} */
  const toggle = document.querySelector("main .tree-toggle");
  if (toggle?.ariaExpanded === "false") toggle.click();
  /** @type {HTMLElement | null} */ (document.querySelector("main .folder-tree"))?.focus();
  return toggle !== null;
}

/** @param {string} source */
function panelOf(source) {
  const known = panels.get(source);
  if (known) return known;
  const problem = h("div");
  const retry = () => refetch(panel);
  const tree = new FolderTree(source, (error) => fill(problem, failure(error, retry)));
  /** @type {Panel} */
  const panel = { tree, problem, element: h("nav", { "aria-label": "Folders" }, problem, tree.element), show() {} };
  panels.set(source, panel);
  return panel;
}

/** @param {Panel} panel */
function refetch(panel) {
  fill(panel.problem);
  panel.tree.folders.forget();
  panel.show();
}

/**
 * If the server will not say, the tree's own requests show why.
 * @param {string} source
 * @param {Panel} panel
 */
async function refetchIfChanged(source, panel) {
  /** @type {{name: string}[]} */
  const sources = await listSources().catch(() => []);
  const [before, now] = [panel.stamp, JSON.stringify(sources.find(({ name }) => name === source))];
  panel.stamp = now ?? before;
  if (before && before !== panel.stamp) refetch(panel);
}
