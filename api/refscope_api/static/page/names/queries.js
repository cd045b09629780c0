// Pieces of the queries that are asked about a name.

import { term } from "../../shared/text.js";

export const TESTS = "path:test/*|tests/*|unittests/*|*/test/*|*/tests/*|*/unittests/*";

/**
 * The leading `::` asks for the whole name: without it, `Value::get` would also find `llvm::Value::get`.
 * @param {"symbol" | "derives" | "overrides"} field
 * @param {string} qualifiedName
 * @returns {string}
 */
export function symbolTerm(field, qualifiedName) {
  const whole = `::${qualifiedName}`;
  return /^[\p{L}\d_:]+$/u.test(whole) ? `${field}:${whole}` : term(field, whole);
}
