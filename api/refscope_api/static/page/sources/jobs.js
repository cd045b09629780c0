// Recent jobs, each followed until it is over.

import { fill, h } from "../../shared/dom.js";
import { problemNotice, warnings } from "../../shared/summary.js";
import { number, plural } from "../../shared/text.js";
import { api } from "../session.js";
import { attempt, button } from "../widgets.js";
import { isOver, untilOver } from "./polling.js";
import { timeOf } from "./units.js";
import { attemptWrite } from "./writes.js";

const JOBS_SHOWN = 10;

export class JobList {
  #cards = new Map();
  #list = h("div.jobs");

  /** `onPublished` runs when a job that was being followed is done. */
  constructor(writable, onPublished, signal) {
    Object.assign(this, { writable, onPublished, signal });
    const problem = h("div");
    this.element = h("div", null, problem, this.#list);
    attempt(problem, async () => {
      const { jobs } = await api.get("jobs", { limit: JOBS_SHOWN }, signal);
      for (const job of jobs.filter(({ id }) => !this.#cards.has(id)))
        this.#watch(job, this.#list.appendChild(h("div.job")));
    });
  }

  /** Shows a job that has just been started or retried. */
  follow(job) {
    const card = this.#cards.get(job.id) ?? h("div.job");
    this.#list.prepend(card);
    this.#watch(job, card);
    if (job.state === "done") this.onPublished();
  }

  #watch(job, card) {
    const [head, detail, problem] = [h("div.job-head"), h("div"), h("div")];
    const act = (method, route, then) => () => attemptWrite(route, problem, () => api.send(method, route).then(then));
    const cancel = this.writable && button("Cancel", act("DELETE", `jobs/${job.id}`));
    const retry =
      this.writable &&
      button(
        "Retry",
        act("POST", `jobs/${job.id}/retry`, (again) => this.follow(again)),
      );
    // The buttons stay in place while the figures change, so that a click on one is never lost.
    const draw = (now, isFresh) => {
      card.dataset.state = now.state;
      fill(head, h("b", null, now.source), h("span.tag.state", null, now.state), standing(now), timeOf(now.created));
      fill(
        detail,
        warnings(now.waiting ? [now.waiting] : []),
        now.error && problemNotice({ message: now.error }),
        report(plural(now.warnings.length, "warning"), now.warnings, isFresh),
        skippedReport(now, isFresh, this.signal),
      );
      if (cancel) cancel.hidden = isOver(now);
      if (retry) retry.hidden = !now.retryable;
    };
    this.#cards.set(job.id, fill(card, h("div.job-top", null, head, cancel, retry), detail, problem));
    draw(job, false);
    if (isOver(job)) return;
    attempt(problem, async () => {
      const now = await untilOver(job, (latest) => draw(latest, true), this.signal);
      if (now.state === "done") this.onPublished();
    });
  }
}

function standing(job) {
  const { phase, files, files_done: filesDone, bytes, bytes_done: bytesDone } = job.progress;
  if (isOver(job)) {
    const counts = Object.entries(job.counts).filter(([kind, count]) => kind !== "total" && count > 0);
    return h("span.standing", null, counts.map(([kind, count]) => `${number(count)} ${kind}`).join(", "));
  }
  const meter = h("progress", {
    "aria-label": `Progress of ${job.source}`,
    max: Math.max(1, bytes),
    value: phase === "analysing" && bytesDone,
  });
  const { files_to_link: toLink, files_linked: linked } = job.progress;
  const [done, all] = toLink ? [linked, toLink] : [filesDone, files];
  return h("span.standing", null, meter, ` ${phase}: ${number(done)} of ${plural(all, "file")}`);
}

function report(title, lines, open) {
  const text = h("pre", { tabindex: 0 }, lines.join("\n"));
  return lines.length > 0 && h("details.report", { open }, h("summary", null, title), text);
}

// The list of jobs has only the first of each one's skipped files: the rest are fetched when they are wanted.
function skippedReport({ id, skipped, counts }, open, signal) {
  const linesOf = (files) => files.map(({ path, reason }) => `${path}: ${reason}`);
  const count = Math.max(counts.skipped ?? 0, skipped.length);
  const details = report(`${plural(count, "file")} skipped`, linesOf(skipped), open);
  if (!details || count === skipped.length) return details;
  const fetchAll = async () => {
    const job = await api.get(`jobs/${id}`, {}, signal);
    fill(details.querySelector("pre"), linesOf(job.skipped).join("\n"));
  };
  details.addEventListener("toggle", () => attempt(details.appendChild(h("div")), fetchAll), { once: true });
  return details;
}
