// What this browser remembers. Where storage is refused, a choice lasts as long as the page.

const PREFIX = "refscope.";
const unsaved = new Map();

export function preference(name) {
  try {
    return unsaved.get(name) ?? localStorage.getItem(PREFIX + name) ?? "";
  } catch {
    return "";
  }
}

export function setPreference(name, value) {
  try {
    if (value) localStorage.setItem(PREFIX + name, value);
    else localStorage.removeItem(PREFIX + name);
  } catch {
    unsaved.set(name, value);
  }
}

export function applyTheme() {
  document.documentElement.dataset.theme = preference("theme");
}
