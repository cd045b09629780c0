// The source view: a file at a line or a range of lines, with its outline.

import { fill, h } from "../../shared/dom.js";
import { warnings } from "../../shared/summary.js";
import { plural } from "../../shared/text.js";
import { fileAddress } from "../addresses.js";
import { crumbs } from "../browse/crumbs.js";
import { treePane } from "../browse/pane.js";
import { listingTag } from "../hits/list.js";
import { loadTemplates, outsideLinks } from "../links.js";
import { NAMES, openNameMenu } from "../names/menu.js";
import { navigate } from "../router.js";
import { api, serverFacts } from "../session.js";
import { BLOCK_LINES, blockStart, FileLines } from "./lines.js";
import { hitStepper } from "./marks.js";
import { functionAt, outlinePanel } from "./outline.js";
import { removeButton } from "./removal.js";

export async function fileView({ source, path, line, q }, signal) {
  const [wanted] = parseRange(line);
  const [file] = await Promise.all([fetchAround(source, path, wanted || 1, signal), loadTemplates()]);
  const { writable } = await serverFacts();
  const lines = new FileLines(file, Math.max(1, Math.min(wanted, file.last_line)), q, signal);
  const outline = file.outline.length > 0 && outlinePanel(file, q);
  const [links, notices, missing] = [h("span.links"), h("div.notices"), h("div.notices")];
  const removal = h("div.notices");
  const place = { line: 0, go: (to) => navigate(fileAddress({ source, path, line: to }, q), { replace: true }) };
  const pane = treePane(source, { path, folder: false });
  let shownRange = null;

  const head = h(
    "div.file-head",
    null,
    pane.toggle,
    crumbs(source, path),
    listingTag(file),
    h("span.quiet", null, file.partial ? plural(file.lines.length, "row") : plural(file.last_line, "line")),
    links,
    q && hitStepper(lines, place, notices),
    writable && removeButton(source, path, removal),
  );
  const element = h(
    "div.file-view",
    null,
    head,
    notices,
    missing,
    removal,
    h("div.file-body", null, pane.element, outline?.element, lines.element),
  );

  function showRange(first, last, gently) {
    place.line = first;
    lines.element.querySelector(".current")?.classList.remove("current");
    lines.select(first, last);
    if (first) lines.reveal(Math.min(first, file.last_line), gently);
    fill(links, outsideLinks({ source, path, line: first || 1 }));
    const isAbsent = first > file.last_line || (file.partial && first > 0 && !lines.row(first));
    fill(missing, isAbsent && warnings([`Line ${first} is not in this ${file.partial ? "listing" : "file"}.`]));
    if (outline) outline.markLine(first);
  }

  function offer(span) {
    const line = Number(span.closest(".line").dataset.line);
    const around = functionAt(file, line)?.name;
    openNameMenu(span, { source, path, line, language: file.language, query: q, function: around }, true);
  }

  lines.element.addEventListener("click", (event) => {
    const clicked = Number(event.target.closest(".line")?.dataset.line);
    if (event.target.matches(".number") && event.shiftKey && place.line) {
      event.preventDefault();
      place.go(`${Math.min(place.line, clicked)}-${Math.max(place.line, clicked)}`);
    } else if (event.target.matches(NAMES) && getSelection().isCollapsed) offer(event.target);
  });
  lines.element.addEventListener("scrollend", () => {
    const top = lines.topLine;
    if (outline) outline.markLine(place.line >= top && place.line < top + 50 ? place.line : top + 5);
  });
  lines.element.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target !== lines.element) return;
    const current = lines.element.querySelector(".current");
    const vertical = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const sideways = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    // A line that is not drawn yet cannot be seen either, but a held arrow key must run on through it.
    const isLeftBehind = lines.row(place.line) ? !lines.isOnScreen(place.line) : !place.line;
    if ((vertical || sideways || (current && event.key === "Enter")) && isLeftBehind) {
      showRange(lines.topLine, lines.topLine, true);
    } else if (vertical) {
      const to = lines.step(place.line, vertical);
      showRange(to, to, true);
    } else if (sideways) {
      const words = [...(lines.row(place.line)?.querySelectorAll(NAMES) ?? [])];
      const at = words.indexOf(current);
      const word = words.at(at < 0 ? Math.min(sideways, 0) : (at + sideways) % words.length);
      current?.classList.remove("current");
      word?.classList.add("current");
      word?.scrollIntoView({ block: "nearest", inline: "nearest" });
    } else if (event.key === "Enter" && current) offer(current);
    else if (event.key === "Enter" && place.line) place.go(place.line);
    else if (event.key === "n" || event.key === "p") head.querySelector(`[data-key=${event.key}]`)?.click();
    else return;
    event.preventDefault();
  });

  return {
    element,
    title: path.split("/").at(-1),
    accepts(other) {
      const [first] = parseRange(other.line);
      const isSameFile = other.view === "file" && other.source === source && other.path === path && other.q === q;
      return isSameFile && (file.partial || (first >= lines.first && first <= lines.last));
    },
    shown(parameters, isReturn) {
      pane.shown();
      if (!isReturn || parameters.line !== shownRange) showRange(...parseRange(parameters.line));
      shownRange = parameters.line;
      lines.element.focus({ preventScroll: true });
    },
  };
}

/** `12` or `12-20` as the first and last line; zeros for anything else. */
function parseRange(text) {
  const [, first = 0, last = first] = /^(\d{1,9})(?:-(\d{1,9}))?$/.exec(text ?? "") ?? [];
  return [Number(first), Math.max(first, last)];
}

async function fetchAround(source, path, line, signal) {
  const start = blockStart(line);
  const file = await api.get("file", { source, path, start, end: start + BLOCK_LINES - 1 }, signal);
  return file.partial ? api.get("file", { source, path }, signal) : file;
}
