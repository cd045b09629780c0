// What the menu of a name is given, and what the server says of a symbol.

/**
 * A name on a line. `before` is the text to its left, and `query` the one whose hits are marked there.
 * @typedef {object} Use
 * @property {string} source
 * @property {string} path
 * @property {number} line
 * @property {string} language
 * @property {string} name
 * @property {string} before
 * @property {string} [query]
 * @property {string} [function]
 */

/** @typedef {Omit<Use, "name" | "before">} Line */

/** @typedef {HTMLElement & {token: {name: string, before: string}}} NameSpan */

/** @typedef {{path: string, line: number}} Site */

/**
 * The answer of `/symbol`.
 * @typedef {object} SymbolInfo
 * @property {string | null} symbol
 * @property {string | null} qualified_symbol
 * @property {string | null} kind
 * @property {string | null} signature
 * @property {string | null} comment
 * @property {Site | null} declared
 * @property {Site | null} defined
 * @property {Site[]} also_defined
 * @property {string[]} bases
 * @property {string[]} overrides
 * @property {{qualified_symbol: string, signature: string | null, declared: Site | null}[]} candidates
 * @property {string[]} warnings
 */

export {};
