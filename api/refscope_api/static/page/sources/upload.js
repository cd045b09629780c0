// Sends a pasted listing, or dropped or chosen files, to be indexed.

import { fill, h } from "../../shared/dom.js";
import { api } from "../session.js";
import { button, field, form, submit, textInput } from "../widgets.js";
import { byteSize } from "./units.js";
import { attemptWrite } from "./writes.js";

const ARCHIVE = /\.(zip|tar|t[gbx]z2?|gz|bz2|xz|zst)$/i;

// These outlast the view, so that leaving it loses neither what was typed nor an upload under way.
const source = textInput("source", "", {
  pattern: "[A-Za-z0-9._\\-]+",
  title: "Letters, digits, dots, dashes and underscores",
});
const path = textInput("path", "", { class: "grow" });
const paste = h("textarea", { name: "listing", rows: 5, required: true, spellcheck: "false" });
const outcome = h("div", { role: "status" });
let follow;

/** `isTaken` says whether a source exists. `onJob` gets each job that is started. */
export function uploadForm(mostBytes, isTaken, onJob, signal) {
  follow = onJob;
  const chooser = h("input", {
    type: "file",
    multiple: true,
    hidden: true,
    onchange: () => sendFiles([...chooser.files]),
  });

  function send(body, bytes) {
    const parameters = { source: source.value, path: path.value };
    attemptWrite(body, outcome, async () => {
      if (bytes > mostBytes)
        throw new Error(`That is ${byteSize(bytes)}, and this server takes at most ${byteSize(mostBytes)}.`);
      const meter = h("div", null, h("progress", { "aria-label": "Upload" }), ` Sending ${byteSize(bytes)}…`);
      outcome.append(meter);
      follow(await api.send("POST", "ingest", { parameters, body }).finally(() => meter.remove()));
      if (paste.value === body) paste.value = "";
    });
  }

  function sendFiles(files) {
    chooser.value = "";
    if (!files.length || !source.reportValidity()) return;
    const replaces = isTaken(source.value) && files.some(({ name }) => ARCHIVE.test(name));
    if (replaces && !confirm(`An archive of a tree replaces all that is in ${source.value}. Go on?`)) return;
    const body = new FormData();
    for (const file of files) body.append("file", file);
    send(
      body,
      files.reduce((sum, file) => sum + file.size, 0),
    );
  }

  const element = form(
    "stack.upload",
    () => send(paste.value, new Blob([paste.value]).size),
    field("Paste a listing, or drop listings, source files or an archive anywhere on this page", paste),
    h(
      "div.fields",
      null,
      field("Source (optional)", source),
      field("Path of the file (optional)", path),
      submit("Add"),
      button("Choose files…", () => chooser.click()),
      chooser,
    ),
    outcome,
  );

  function onDrag(event) {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    element.classList.toggle("dropping", event.type === "dragover");
    if (event.type !== "drop") return;
    const hasFolder = [...event.dataTransfer.items].some((item) => item.webkitGetAsEntry()?.isDirectory);
    if (!hasFolder) sendFiles([...event.dataTransfer.files]);
    else
      fill(
        outcome,
        h(
          "p.notice.problem",
          null,
          "A folder cannot be dropped. Pack it as a tar or zip archive, or use refscope ingest.",
        ),
      );
  }
  for (const type of ["dragover", "dragleave", "drop"]) document.addEventListener(type, onDrag, { signal });
  return element;
}
