// The one box for pasting. For a listing, it finds the file that it came from, and where each of its rows is now.

import { code, commonIndent } from "../shared/code.js";
import { h } from "../shared/dom.js";
import { pathLabel, warnings } from "../shared/summary.js";
import { number, plural } from "../shared/text.js";
import { address, fileAddress } from "./addresses.js";
import { forgetDraft, withDraft } from "./drafts.js";
import { onDrop, recognise } from "./pastes.js";
import { navigate, reload } from "./router.js";
import { api, listSources } from "./session.js";
import { traced } from "./trace.js";
import { failure, field, form, sourceSelect, submit, table } from "./widgets.js";

const LONGEST_IN_ADDRESS = 200_000;
const LONGEST_IN_BOX = 1_000_000;
const LANGUAGES = { td: "tablegen", ll: "llvm", mir: "mir", mlir: "mlir", fir: "mlir" };
const STATUSES = {
  same: "same line",
  shifted: "shifted",
  elsewhere: "in another function",
  changed: "changed",
  missing: "gone",
};
let longPaste = "";

/** The listing travels in the fragment, so that the answer has a URL. One too long for that lasts as long as the page. */
export function locateAddress(listing, source) {
  longPaste = listing;
  const fragment = listing.length > LONGEST_IN_ADDRESS ? "pasted" : new URLSearchParams({ listing });
  return `${address({ view: "locate", source })}#${fragment}`;
}

export async function locateView({ source = "" }, signal) {
  const fragment = new URLSearchParams(location.hash.slice(1));
  const listing = fragment.has("pasted") ? longPaste : (fragment.get("listing") ?? "");
  const locate = (text) => {
    if (!listing) forgetDraft("locate");
    navigate(locateAddress(text, sources.value));
  };
  const sources = sourceSelect(await listSources(signal), source);
  sources.setAttribute("aria-label", "Source");
  const placeholder = "1943     .addUse(Hi)  in extractF64Exponent()\n\nor\n\nLLVM ERROR: Cannot select: …";
  const paste = h("textarea", {
    name: "listing",
    rows: listing ? 4 : 12,
    required: true,
    spellcheck: "false",
    placeholder,
  });
  // A browser takes many seconds to lay out a whole log.
  const isCut = listing.length > LONGEST_IN_BOX;
  paste.defaultValue = isCut ? `${listing.slice(0, 2000)}\n… (${plural(listing.length, "character")} in all)` : listing;
  paste.readOnly = isCut;
  if (!listing) withDraft("locate", paste);
  // A new paste takes the place of the one that was answered, which Back still has. A single word is an edit.
  paste.addEventListener("paste", (event) => {
    const text = event.clipboardData.getData("text");
    if (paste.value !== paste.defaultValue || !/\S\s+\S/.test(text)) return;
    event.preventDefault();
    locate(text);
  });
  paste.addEventListener("input", (event) => event.inputType === "insertFromPaste" && locate(paste.value));
  onDrop(paste, locate);
  const element = h(
    "div.column.wide.locate",
    null,
    h("h1", null, "Locate"),
    h(
      "p.quiet",
      null,
      "Paste or drop what the compiler printed, or a whole CI log, to land on the code behind it. Or paste an OpenGrok ",
      "listing to find its file and source, and where each row is now. Nothing is stored.",
    ),
    form(
      "stack",
      (values) => locate(isCut ? listing : values.listing),
      field("Listing or compiler output", paste),
      h("div.fields", null, h("div.labelled", null, h("span", null, "Source"), sources), submit("Locate")),
    ),
    listing.trim() ? await answer(listing, source, signal) : null,
  );
  return { element, title: "Locate", shown: () => listing || paste.focus() };
}

async function answer(body, source, signal) {
  try {
    const [route, show] = (await recognise(body, signal)).kind === "listing" ? ["locate", candidates] : ["trace", traced];
    return show(await api.send("POST", route, { parameters: { source }, body, signal }));
  } catch (error) {
    return failure(error, reload);
  }
}

function candidates(located) {
  if (!located.candidates.length) return noMatch(located.warnings);
  const verdict = h("h2", null, `Where these ${plural(located.rows, "row")} came from, best first`);
  const files = [...Map.groupBy(located.candidates, (each) => each.listing)];
  const sections = files.map(([name, found]) => [
    (files.length > 1 || found[0].rows < located.rows) && h("h3", null, `${name}: ${plural(found[0].rows, "row")}`),
    found.map(candidate),
  ]);
  return [verdict, warnings(located.warnings), sections];
}

function noMatch(reasons) {
  const sources = h("a", { href: address({ view: "sources" }) }, "Add that release, or the listing itself");
  return [
    h("h2", null, "Not located"),
    warnings(reasons),
    h("p", null, "It may come from a release that is not indexed. ", sources, "."),
  ];
}

function candidate({ source, path, rows, matched, same_line: sameLine, listing, places }, index) {
  const language = LANGUAGES[path.split(".").at(-1)] ?? "cpp";
  const text = (line) => h("div", null, code(line, language, { indent: commonIndent([line]) }));
  const row = (place) =>
    h(
      "tr",
      null,
      h("td", null, place.line),
      h(
        "td",
        null,
        place.now_line &&
          h(
            "a.stop",
            { href: fileAddress({ source, path: place.now_path ?? path, line: place.now_line }) },
            place.now_line,
          ),
      ),
      h(`td.status-${place.status}`, null, place.now_path ? ["in ", pathLabel(place.now_path)] : STATUSES[place.status]),
      h("td", null, text(place.text), place.status === "changed" && text(place.now_text)),
      h(
        "td",
        null,
        place.function ?? place.now_function,
        place.status === "elsewhere" && place.now_function !== place.function && ` → ${place.now_function ?? "none"}`,
      ),
    );
  const score = h(
    "span.score",
    null,
    h("strong", null, `${number(matched)} of ${plural(rows, "row")} match`),
    `, ${number(sameLine)} on the same line`,
  );
  const summary = h("summary.file-head", null, h("span.tag", null, source), pathLabel(path), score);
  const rowTable = table(
    `Rows of ${listing} in candidate ${index + 1}`,
    ["Listed at", "Now at", "Status", "Text", "Function"],
    places.map(row),
  );
  return h("details.candidate", { open: index === 0 }, summary, rowTable);
}
