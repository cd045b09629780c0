// Where the reader was in each entry of the history. It outlives the view, and a reload.

/**
 * `anchor` is the first row on screen. Expanded hits collapse when a view is made anew, so it says more than `scroll`.
 * @typedef {object} Place
 * @property {number} scroll
 * @property {{href: string, top: number} | undefined} anchor
 * @property {string | undefined} focus
 * @property {[number, number][]} panes
 * @property {boolean[]} open
 */

const STORAGE_KEY = "refscope.places";
const KEPT_PLACES = 200;
const PANES = "main :is(.lines, .table, aside)";
const READER_ACTS = ["wheel", "keydown", "pointerdown"];

/** @type {Map<string, Place>} */
const places = new Map(storedPlaces());
let restoring = new AbortController();

/** @param {string} key */
export function notePlace(key) {
  const first = rows().find((row) => row.getBoundingClientRect().top > 0);
  const top = first?.getBoundingClientRect().top ?? innerHeight;
  places.delete(key);
  places.set(key, {
    scroll: scrollY,
    anchor: first && scrollY > 0 && top < innerHeight ? { href: first.href, top } : undefined,
    focus: rows().find((row) => row === document.activeElement)?.href,
    panes: [...document.querySelectorAll(PANES)].map((pane) => [pane.scrollLeft, pane.scrollTop]),
    open: folds().map((fold) => fold.open),
  });
  try {
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify([...places].slice(-KEPT_PLACES)));
  } catch {
    // Where storage is refused, places last as long as the page.
  }
}

/** @param {string} key */
export function hasPlace(key) {
  return places.has(key);
}

/**
 * Scrolls to the place noted for `key`, or to the top.
 *
 * A view that is made anew may not reach that far yet. Scrolling to the end of a list makes it fetch more, so this
 * tries again each time the view grows, until it arrives or the reader takes over.
 * @param {string} key
 */
export function restorePlace(key) {
  restoring.abort();
  const place = places.get(key);
  if (!place) return scrollTo(0, 0);
  if (goTo(place)) return;
  restoring = new AbortController();
  const { signal } = restoring;
  const growth = new ResizeObserver(() => goTo(place) && restoring.abort());
  growth.observe(document.body);
  signal.addEventListener("abort", () => growth.disconnect());
  for (const type of READER_ACTS) addEventListener(type, () => restoring.abort(), { signal });
}

/**
 * @param {Place} place
 * @returns {boolean} whether it arrived
 */
function goTo({ scroll, anchor, focus, panes, open }) {
  for (const [index, fold] of folds().entries()) fold.open = open[index] ?? fold.open;
  for (const [index, pane] of document.querySelectorAll(PANES).entries()) pane.scrollTo(...(panes[index] ?? [0, 0]));
  const row = anchor && rowAt(anchor.href);
  const wanted = row ? scrollY + row.getBoundingClientRect().top - anchor.top : scroll;
  scrollTo(0, wanted);
  if (focus && document.activeElement === document.body) rowAt(focus)?.focus({ preventScroll: true });
  return Math.abs(scrollY - wanted) < 1;
}

function rows() {
  return /** @type {HTMLAnchorElement[]} */ ([...document.querySelectorAll("main a.stop")]);
}

/** @param {string} href */
function rowAt(href) {
  const found = rows().filter((row) => row.href === href);
  // A call tree may show one line several times.
  return found.length === 1 ? found[0] : undefined;
}

function folds() {
  return /** @type {HTMLDetailsElement[]} */ ([...document.querySelectorAll("main details")]);
}

/** @returns {[string, Place][]} */
function storedPlaces() {
  try {
    return JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "[]");
  } catch {
    return [];
  }
}
