// What the `record` route answers.

/**
 * @typedef {{path: string, line: number}} Site
 * @typedef {Site & {name: string, source: string}} Namesake
 * @typedef {{records: TableGenRecord[], others: Namesake[], suggestions: string[], warnings: string[]}} Answer
 */

/**
 * @typedef {object} FieldDetail
 * @property {string} type
 * @property {(Site & {part: string | null})[]} set_at
 * @property {Site | null} given_at
 * @property {string | null} reason
 * @property {string | null} approximation
 */

/**
 * @typedef {object} Contents
 * @property {string} root
 * @property {string[]} classes
 * @property {(Site & {text: string})[]} chain
 * @property {Record<string, string | null>} fields
 * @property {Record<string, FieldDetail>} details
 */

/** @typedef {Namesake & Contents} TableGenRecord */

export {};
