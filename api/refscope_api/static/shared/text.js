// Numbers, offsets and query values as text.

export function number(value) {
  return value.toLocaleString("en-US");
}

export function plural(count, noun) {
  return `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** The server counts code points; JavaScript strings count UTF-16 units. Gives the converter for one text. */
export function unitOffsets(text) {
  if (!/[\ud800-\udbff]/.test(text)) return (offset) => Math.min(offset, text.length);
  const units = [0];
  for (const character of text) units.push(units.at(-1) + character.length);
  return (offset) => units[offset] ?? text.length;
}

/** A query term that takes `value` literally, whatever it holds. */
export function term(field, value) {
  if (field === "ref" && /^[A-Za-z_]\w*$/.test(value)) return value;
  return `${field}:${/^\w[\w./-]*(::[\w~]+)*$/.test(value) ? value : `"${value.replace(/["\\]/g, "\\$&")}"`}`;
}

/**
 * The first few names, and how many more there are.
 * @param {string[]} names
 * @param {number} most
 */
export function listed(names, most) {
  const first = names.slice(0, most).join(", ");
  return names.length > most ? `${first} and ${number(names.length - most)} more` : first;
}
