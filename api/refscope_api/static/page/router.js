// Shows the view that the URL names. Recent views are kept, so Back returns to the same rows and scroll position.
//
// A view is `async (parameters, signal) => {element, title, announcement?, shown?, accepts?, transient?}`.
// `shown(parameters, isReturn)` runs whenever it is put on screen. `accepts(parameters)` lets it serve a new URL as it is.
// A `transient` view is made anew on each visit. `signal` is aborted when the view is dropped.

import { isAbort, Problem } from "../shared/client.js";
import { fill, h } from "../shared/dom.js";
import { haveSourcesChanged } from "./freshness.js";
import { hasPlace, notePlace, restorePlace } from "./place.js";
import { failure } from "./widgets.js";

const KEPT_VISITS = 12;
const main = document.getElementById("view");
const visits = new Map();
let views, box, current, loading;

export function startRouter(allViews, searchBox) {
  [views, box] = [allViews, searchBox];
  history.scrollRestoration = "manual";
  addEventListener("popstate", goBack);
  addEventListener("pagehide", () => current && notePlace(current.key));
  document.addEventListener("click", followLink);
  show();
}

/** `typed` says that the URL comes from the search box, whose text must then be left alone. */
export function navigate(url, { replace = false, typed = false } = {}) {
  const isSame = new URL(url, location.href).href === location.href;
  // No entry will lead back to a view that is replaced, so it is dropped and its requests end.
  if ((replace || isSame) && current && current.key === history.state?.key) current.isReplaced = true;
  history[replace || isSame ? "replaceState" : "pushState"](null, "", url);
  return show({ typed });
}

export function reload() {
  return navigate(location.href);
}

/** Puts the start of a query in the search box, for the reader to finish. */
export function startQuery(text) {
  box.restore(text);
  box.input.focus();
  box.input.scrollLeft = box.input.scrollWidth;
}

/** Drops the views kept for Back, once what they show is out of date. */
export function forgetVisits() {
  for (const [key, visit] of visits) if (visit !== current) drop(key);
}

// A kept view is shown at once, and made anew if the content has changed meanwhile.
async function goBack() {
  const kept = visits.get(history.state?.key);
  await show();
  if (!kept || !(await haveSourcesChanged())) return;
  forgetVisits();
  if (current !== kept || loading) return;
  notePlace(kept.key);
  await show({ typed: true, anew: true });
}

async function show({ typed = false, anew = false } = {}) {
  const parameters = Object.fromEntries(new URLSearchParams(location.search));
  const name = parameters.view ?? (parameters.q?.trim() ? "search" : "home");
  loading?.abort();
  if (!typed) box.restore(name === "search" || name === "file" ? (parameters.q ?? "") : "");
  if (!history.state) history.replaceState({ key: `${Date.now()}-${Math.random()}` }, "");
  const { key } = history.state;

  let visit = anew ? null : visits.get(key);
  if (!visit && !anew && current?.view.accepts?.(parameters)) visit = { ...current, key, isReplaced: false };
  if (!visit) {
    const controller = (loading = new AbortController());
    main.setAttribute("aria-busy", "true");
    const view = await build(name, parameters, controller.signal);
    if (controller.signal.aborted) return;
    if (anew) drop(key);
    visit = { key, view, controller };
  }
  loading = null;
  mount(visit, name, parameters);
}

async function build(name, parameters, signal) {
  try {
    if (!Object.hasOwn(views, name)) throw new Problem(404, { detail: `There is no view named ${name}.` });
    return await views[name](parameters, signal);
  } catch (error) {
    if (isAbort(error)) return null;
    const element = h("div.column", null, h("h1.unseen", null, "Error"), failure(error, reload));
    return {
      element,
      title: "Error",
      transient: true,
      shown: () => name === "search" && box.underline(error.position),
    };
  }
}

function mount(visit, name, parameters) {
  const { view } = visit;
  if (current && !current.isReplaced) notePlace(current.key);
  if (current) current.focus = main.contains(document.activeElement) && document.activeElement;
  const previous = current;
  current = visit;
  visits.delete(visit.key);
  visits.set(visit.key, visit);
  if (previous?.key !== visit.key && (previous?.isReplaced || previous?.view.transient)) drop(previous.key);
  if (visits.size > KEPT_VISITS) drop(visits.keys().next().value);

  if (main.firstChild !== view.element) fill(main, view.element);
  main.removeAttribute("aria-busy");
  document.body.dataset.view = name;
  document.title = view.title ? `${view.title} · refscope` : "refscope";
  document.getElementById("announcer").textContent = view.announcement ?? view.title ?? "";
  for (const link of document.querySelectorAll(".top nav a"))
    link.ariaCurrent = link.dataset.view === name ? "page" : null;
  if (visit.focus) visit.focus.focus({ preventScroll: true });
  view.shown?.(parameters, hasPlace(visit.key));
  restorePlace(visit.key);
}

function drop(key) {
  const { controller } = visits.get(key);
  visits.delete(key);
  if (![...visits.values()].some((visit) => visit.controller === controller)) controller.abort();
}

function followLink(event) {
  const link = event.target.closest("a[href]");
  const isPlain = !(event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
  if (!link || !isPlain || link.target || link.origin !== location.origin || link.pathname !== location.pathname)
    return;
  event.preventDefault();
  navigate(link.href, { replace: link.hasAttribute("data-replace") });
}
