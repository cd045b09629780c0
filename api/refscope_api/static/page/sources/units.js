// Sizes and times for people.

import { h } from "../../shared/dom.js";

const UNITS = ["B", "kB", "MB", "GB", "TB"];

export function byteSize(bytes) {
  const power = Math.min(UNITS.length - 1, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  return `${(bytes / 1000 ** power).toFixed(power ? 1 : 0)} ${UNITS[power]}`;
}

export function timeOf(datetime) {
  return h(
    "time.quiet",
    { datetime },
    new Date(datetime).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" }),
  );
}
