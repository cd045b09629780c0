// Takes a pasted or dropped patch, and shows what it touches.

import { h } from "../../shared/dom.js";
import { warnings } from "../../shared/summary.js";
import { forgetDraft, withDraft } from "../drafts.js";
import { loadTemplates } from "../links.js";
import { kindOf } from "../pastes.js";
import { navigate, reload } from "../router.js";
import { api, listSources } from "../session.js";
import { button, failure, field, form, select, submit } from "../widgets.js";
import { addressedPatch, impactAddress } from "./address.js";
import { report } from "./report.js";

/**
 * @param {Record<string, string>} parameters
 * @param {AbortSignal} signal
 */
export async function impactView({ source = "", depth = "1", limit = "", tests = "" }, signal) {
  const patch = addressedPatch();
  const [sources] = await Promise.all([listSources(signal), loadTemplates()]);
  const paste = h("textarea", { name: "patch", rows: patch ? 4 : 12, spellcheck: "false", required: !patch });
  paste.defaultValue = typeof patch === "string" ? patch : "";
  paste.placeholder = patch instanceof Blob ? "The chosen files are shown below." : "diff --git a/… b/…";
  if (!patch) withDraft("impact", paste);

  /** @param {string | Blob} given */
  const assess = (given) => {
    if (!patch) forgetDraft("impact");
    navigate(impactAddress(given, { source: entry.elements.source.value, depth: entry.elements.depth.value }));
  };
  /** @param {Iterable<File>} files A series is numbered in its files' names. */
  const assessFiles = (files) => {
    const sorted = [...files].sort((one, other) => one.name.localeCompare(other.name, "en", { numeric: true }));
    if (sorted.length) assess(new Blob(sorted.flatMap((file, index) => (index ? ["\n", file] : [file]))));
  };
  const chooser = h("input", { type: "file", multiple: true, hidden: true });
  chooser.addEventListener("change", () => assessFiles(chooser.files));
  paste.addEventListener("paste", async (/** @type {ClipboardEvent} */ event) => {
    const text = event.clipboardData?.getData("text") ?? "";
    if ((await kindOf(text)) === "patch" && entry.isConnected) assess(text);
  });
  const names = sources.map((/** @type {{name: string}} */ { name }) => name);
  const entry = form(
    "stack",
    () => assess(paste.value || patch),
    field("Paste a patch, or drop its files anywhere on this page", paste),
    h(
      "div.fields",
      null,
      field("Source", select("source", [["", "best fit"], ...names], source, {})),
      field("Depth", select("depth", ["1", "2", "3", "4", "5"], depth, {})),
      submit("Assess"),
      button("Choose files…", () => chooser.click(), {}),
      chooser,
    ),
  );
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"]))
    document.addEventListener(
      type,
      (event) => {
        // A view that is kept for Back still listens.
        if (!entry.isConnected || !event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        entry.classList.toggle("dropping", type === "dragover");
        if (type === "drop") assessFiles(event.dataTransfer.files);
      },
      { signal },
    );

  const element = h(
    "div.column.wide.impact",
    null,
    h("h1", null, "Impact"),
    h("p.quiet", null, "What a unified diff touches, what calls that, and which tests to run. Nothing is stored."),
    entry,
    patch === undefined && warnings(["The patch was too long for the address, or came from a file. Give it again."]),
    patch ? await outcome(patch, { source, depth, limit, tests }, signal) : null,
  );
  return { element, title: "Impact", shown: () => patch || paste.focus() };
}

/**
 * @param {string | Blob} patch
 * @param {Record<string, string>} parameters
 * @param {AbortSignal} signal
 */
async function outcome(patch, parameters, signal) {
  try {
    const impact = await api.send("POST", "impact", { parameters, body: patch, signal });
    return report(impact, (changes) => impactAddress(patch, { ...parameters, ...changes }), signal);
  } catch (error) {
    return failure(error, reload);
  }
}
