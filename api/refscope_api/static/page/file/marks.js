// A query's hits in the open file: marks them, and steps from one to the next.

import { fill, h } from "../../shared/dom.js";
import { warnings } from "../../shared/summary.js";
import { plural, term } from "../../shared/text.js";
import { pagesOf } from "../session.js";
import { attempt, button } from "../widgets.js";

/** `place` gives the selected line and moves it. Problems and warnings go to `notices`. */
export function hitStepper(lines, place, notices) {
  const { file, query, signal } = lines;
  const element = h("span.actions");
  attempt(notices.appendChild(h("div")), async () => {
    const found = [];
    const warned = new Set();
    for await (const page of pagesOf(`${query} ${term("source", file.source)} ${term("path", file.path)}`, signal)) {
      const hits = page.hits.filter((hit) => hit.path === file.path);
      lines.mark(hits);
      found.push(...hits.map((hit) => hit.line));
      for (const text of page.warnings) warned.add(text);
    }
    notices.append(...warnings([...warned]));
    const previous = () => place.go(found.findLast((line) => line < place.line) ?? found.at(-1));
    const next = () => place.go(found.find((line) => line > place.line) ?? found[0]);
    fill(
      element,
      h("span.quiet", null, `${plural(found.length, "hit")} here`),
      found.length > 0 && [
        button("↑", previous, { "aria-label": "Previous hit", title: "Previous hit (p)", "data-key": "p" }),
        button("↓", next, { "aria-label": "Next hit", title: "Next hit (n)", "data-key": "n" }),
      ],
    );
  });
  return element;
}
