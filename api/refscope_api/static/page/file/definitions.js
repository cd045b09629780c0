// Which of a name's definitions a reference most likely means. A common name has dozens, all over the monorepo.

import { term } from "../../shared/text.js";
import { api } from "../session.js";
import { functionAt } from "./outline.js";

const CANDIDATES = 200;
const PUBLIC_HEADER = /(^|\/)include\//;
const TEST_PATH = /(^|\/)(test|unittests)\//;

/** The answer to `query`, with its hits likeliest first. `before` is the text left of the reference at `place`. */
export async function likeliestDefinitions(query, place, before, signal) {
  const search = (q) => api.get("search", { q, limit: CANDIDATES }, signal);
  const page = await search(query);
  // Hits come in path order, so the near ones may lie past the first page.
  const nearby = page.next_cursor ? surroundings(place) : [];
  const pages = [page, ...(await Promise.all(nearby.map((filter) => search(`${query} ${filter}`))))];
  const hits = new Map(pages.flatMap(({ hits }) => hits).map((hit) => [`${hit.line}:${hit.path}`, hit]));
  const receiver = /(\w{2,})(?:\.|->)$/.exec(before)?.[1];
  const ranked = [...hits.values()].map((hit) => ({ hit, merits: merits(hit, place, receiver) }));
  ranked.sort((a, b) => b.merits.map((merit, at) => merit - a.merits[at]).find(Boolean) ?? 0);
  return { ...page, hits: ranked.map(({ hit }) => hit) };
}

/** Filters for the top directory, the file and the function around a place. */
function surroundings(place) {
  const [file, around] = [term("path", place.path), functionAt(place, place.line)];
  const filters = [`${term("path", place.path.split("/")[0])}*`, file];
  return around ? [...filters, `${file} ${term("in", around.name)}`] : filters;
}

// Weightiest first.
function merits(hit, place, receiver) {
  const isHere = hit.path === place.path;
  const isInProject = hit.path.split("/")[0] === place.path.split("/")[0];
  const owner = hit.qualified_function?.split("::").at(-2);
  return [
    isHere || !TEST_PATH.test(hit.path),
    Boolean(receiver && owner) && isNamedAfter(receiver, owner) && isInProject,
    isHere,
    // Only its own directory and those above it: one backend does not call into another.
    place.path.startsWith(hit.path.slice(0, hit.path.lastIndexOf("/") + 1)),
    isInProject,
    PUBLIC_HEADER.test(hit.path),
    // A local name is defined shortly above its use.
    isHere && hit.line <= place.line ? hit.line : 0,
  ];
}

// LLVM names a variable after its class: `DAG` for a SelectionDAG, `MI` for a MachineInstr.
function isNamedAfter(variable, owner) {
  return owner.endsWith(variable) || owner.replace(/[^A-Z]/g, "") === variable;
}
