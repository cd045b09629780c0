// Text that was typed but not yet sent. It outlasts its view and a reload, for as long as the tab is open.

const PREFIX = "refscope.draft.";
/** @type {Map<string, string | null>} */
const drafts = new Map();

/**
 * Gives `control` the draft of this name, if there is one, and keeps what is typed into it.
 * @template {HTMLInputElement | HTMLTextAreaElement} Control
 * @param {string} name
 * @param {Control} control
 * @returns {Control}
 */
export function withDraft(name, control) {
  control.value = (drafts.has(name) ? drafts.get(name) : stored(name)) ?? control.value;
  control.addEventListener("input", () => keep(name, control.value));
  return control;
}

/** @param {string} name */
export function forgetDraft(name) {
  keep(name, null);
}

/** @param {string} name */
function stored(name) {
  try {
    return sessionStorage.getItem(PREFIX + name);
  } catch {
    return null;
  }
}

/**
 * @param {string} name
 * @param {string | null} text
 */
function keep(name, text) {
  drafts.set(name, text);
  try {
    // First, so that an older draft does not outlive one that is too long to store.
    sessionStorage.removeItem(PREFIX + name);
    if (text !== null) sessionStorage.setItem(PREFIX + name, text);
  } catch {
    // The draft then lasts as long as the page.
  }
}
