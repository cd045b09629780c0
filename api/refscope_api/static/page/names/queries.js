// Pieces of the queries that are asked about a name.

import { term } from "../../shared/text.js";

export const TESTS = "path:test/*|unittests/*|*/test/*|*/unittests/*";

/**
 * The leading `::` asks for the whole name: without it, `Value::get` would also find `llvm::Value::get`.
 * @param {"symbol" | "derives" | "overrides"} field
 * @param {string} qualifiedName
 * @returns {string}
 */
export function symbolTerm(field, qualifiedName) {
  return canAnchor(qualifiedName) ? `${field}:::${qualifiedName}` : term(field, qualifiedName);
}

/**
 * The query language takes no leading `::` on an operator or a destructor.
 * @param {string} qualifiedName
 */
export function canAnchor(qualifiedName) {
  return /^[\p{L}\d_:]+$/u.test(qualifiedName);
}
