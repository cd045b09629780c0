// What to try when a query has no hits.

import { pause } from "../../shared/client.js";
import { fill, h } from "../../shared/dom.js";
import { adviceList } from "../advice.js";
import { api } from "../session.js";
import { attempt } from "../widgets.js";

// Half-typed names have no hits either, and are not worth explaining.
const SETTLING_TIME = 250;

export function noHits(query, page, signal) {
  const advice = h("div");
  attempt(advice, async () => {
    await pause(SETTLING_TIME, signal);
    fill(advice, h("p.quiet", null, "Looking for a query that has some…"));
    const answer = await api.getInTurn("explain", { q: query }, signal);
    const general = h(
      "p.quiet",
      null,
      answer.warnings.map((reason) => `${reason} `),
      'A symbol matches whole and in its own case. Try name*, case:no, or "text" in quotes.',
    );
    fill(advice, answer.advice.length ? adviceList(answer.advice) : general);
  });
  return h("div.no-hits", null, h("h2", null, page.total.exact ? "No hits" : "No hits so far"), advice);
}
