// Sends a pasted listing, or dropped or chosen files, to be indexed.

import { fill, h } from "../../shared/dom.js";
import { withDraft } from "../drafts.js";
import { button, field, form, submit, textInput } from "../widgets.js";
import { ingest } from "./ingest.js";
import { byteSize } from "./units.js";
import { attemptWrite } from "./writes.js";

// These outlast the view, so that leaving it loses neither what was typed nor an upload under way.
const source = textInput("source", "", {
  pattern: "[A-Za-z0-9._\\-]+",
  title: "Letters, digits, dots, dashes and underscores",
});
const path = textInput("path", "", { class: "grow" });
const encoding = textInput("encoding", "", { placeholder: "shift_jis, gbk…" });
const paste = h("textarea", { name: "listing", rows: 5, required: true, spellcheck: "false" });
const outcome = h("div", { role: "status" });
let follow;
for (const control of [source, path, encoding, paste]) withDraft(`add.${control.name}`, control);

/** `onJob` gets each job that is started. */
export function uploadForm(mostBytes, onJob, signal) {
  follow = onJob;
  const chooser = h("input", {
    type: "file",
    multiple: true,
    hidden: true,
    onchange: () => sendFiles([...chooser.files]),
  });

  function send(body, bytes, again) {
    const parameters = { source: source.value, path: path.value };
    const sent = new Map([[path, path.value]]);
    // A paste is text already, and goes as UTF-8.
    if (typeof body === "string") sent.set(paste, body);
    else {
      parameters.encoding = encoding.value.trim();
      sent.set(encoding, encoding.value);
    }

    async function watch(sending) {
      const meter = h("div", null, h("progress", { "aria-label": "Upload" }), ` Sending ${byteSize(bytes)}…`);
      outcome.append(meter);
      const job = await sending.finally(() => meter.remove());
      follow(job);
      // A path or an encoding is for one input alone. What was typed meanwhile is for the next.
      for (const [control, text] of sent) if (control.value === text) enter(control, "");
      return job;
    }

    async function work() {
      if (bytes > mostBytes)
        throw new Error(`That is ${byteSize(bytes)}, and this server takes at most ${byteSize(mostBytes)}.`);
      let job;
      try {
        job = await ingest({ parameters, body }, watch);
      } finally {
        // A paste that did not get stored comes back, unless the next one has been begun.
        const isStored = job?.state === "done" && !job.skipped.length;
        if (!isStored && sent.has(paste) && !paste.value && !path.value)
          for (const [control, text] of sent) enter(control, text);
      }
      // On this view, the job's card says so.
      if (job.error && !outcome.isConnected) throw new Error(job.error);
    }
    attemptWrite(typeof body === "string" ? JSON.stringify([parameters, body]) : body, outcome, work, again);
  }

  function sendPaste() {
    if (paste.reportValidity() && source.reportValidity()) send(paste.value, new Blob([paste.value]).size, sendPaste);
  }

  function sendFiles(files) {
    chooser.value = "";
    if (!files.length || !source.reportValidity()) return;
    const body = new FormData();
    for (const file of files) body.append("file", file);
    send(
      body,
      files.reduce((sum, file) => sum + file.size, 0),
      () => sendFiles(files),
    );
  }

  const element = form(
    "stack.upload",
    sendPaste,
    field("Paste a listing, or drop listings, source files or an archive anywhere on this page", paste),
    h(
      "div.fields",
      null,
      field("Source (optional)", source),
      field("Path of the file (optional)", path),
      submit("Add"),
      button("Choose files…", () => chooser.click()),
      field("Encoding of files (optional)", encoding),
      chooser,
    ),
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
  return [element, outcome];
}

function enter(control, text) {
  control.value = text;
  control.dispatchEvent(new Event("input"));
}
