// What is indexed: add to it, follow the jobs, remove a source.

import { fill, h } from "../../shared/dom.js";
import { warnings } from "../../shared/summary.js";
import { number } from "../../shared/text.js";
import { folderAddress } from "../browse/address.js";
import { forgetVisits, reload } from "../router.js";
import { api, listSources, serverFacts } from "../session.js";
import { attempt, button, failure, table } from "../widgets.js";
import { JobList } from "./jobs.js";
import { byteSize, timeOf } from "./units.js";
import { uploadForm } from "./upload.js";
import { attemptWrite } from "./writes.js";

export async function sourcesView(_, signal) {
  const [server, initial] = await Promise.all([serverFacts(), listSources(signal)]);
  const [listed, problem] = [h("div.sources"), h("div")];
  let sources = initial;

  async function refresh() {
    forgetVisits();
    sources = await listSources(signal);
    draw();
  }

  const jobs = new JobList(server.writable, () => attempt(problem, refresh), signal);
  const routeOf = (name) => `sources/${encodeURIComponent(name)}`;
  const reindex = (name) =>
    attemptWrite(`reindex ${name}`, problem, async () => jobs.follow(await api.send("POST", `${routeOf(name)}/reindex`)));

  function remove(name) {
    if (!confirm(`Remove the source ${name}? Its files can no longer be searched.`)) return;
    attemptWrite(`remove ${name}`, problem, () => api.send("DELETE", routeOf(name)).then(refresh));
  }

  function draw() {
    const rows = sources.map((source) => {
      const { name, stale } = source;
      const actions = [
        stale && button("Reindex", () => reindex(name)),
        button("Remove", () => remove(name), { "aria-label": `Remove ${name}` }),
      ];
      return h("tr", null, sourceCells(source), server.writable && h("td", null, h("span.actions", null, actions)));
    });
    const headings = ["Source", "Revision", "Files", "Lines", "Functions", "Size", "Languages", "Updated"];
    if (server.writable) headings.push(h("span.unseen", null, "Actions"));
    fill(listed, rows.length ? table("Sources", headings, rows) : h("p.quiet", null, "Nothing is indexed yet."));
  }

  draw();
  const refusal = server.needs_token
    ? failure({ status: 401, message: server.refusal }, reload)
    : warnings([server.refusal]);
  const element = h(
    "div.column.roomy",
    null,
    h("h1", null, "Sources"),
    listed,
    server.writable && h("p.quiet", null, "To remove one file, open it and choose Remove file."),
    problem,
    h("h2", null, "Add"),
    server.writable ? uploadForm(server.max_upload_bytes, (job) => jobs.follow(job), signal) : refusal,
    h("h2", null, "Jobs"),
    jobs.element,
  );
  return { element, title: "Sources", transient: true };
}

function sourceCells(source) {
  const languages = Object.entries(source.languages).sort((a, b) => b[1] - a[1]);
  return [
    [
      h("a", { href: folderAddress(source.name) }, h("b", null, source.name)),
      source.stale && [" ", h("span.tag.caution", { title: "Reindexing would improve its answers" }, "stale")],
    ],
    source.revision && [
      h("code", { title: source.revision }, source.revision.slice(0, 12)),
      source.modified && [" ", h("span.tag.caution", { title: "It has changes that this commit lacks" }, "modified")],
    ],
    [
      number(source.files),
      source.partial_files > 0 && h("span.quiet", null, ` (${number(source.partial_files)} from listings)`),
    ],
    number(source.lines),
    number(source.functions),
    byteSize(source.bytes),
    h("span.quiet", null, languages.map(([language]) => language).join(", ")),
    timeOf(source.updated),
  ].map((content) => h("td", null, content));
}
