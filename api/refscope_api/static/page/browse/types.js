// What the routes `tree` and `paths` answer.

/**
 * @typedef {object} Entry
 * @property {string} name
 * @property {string} path
 * @property {boolean} folder
 * @property {number} size
 * @property {number} lines
 * @property {number | null} files
 * @property {string | null} language
 * @property {boolean} partial
 */

/**
 * @typedef {object} Tree
 * @property {string} source
 * @property {string} path
 * @property {number} total
 * @property {number} files
 * @property {number} size
 * @property {number} lines
 * @property {Entry[]} entries
 * @property {string | null} next_cursor
 */

/** @typedef {{path: string, sources: string[], marks: number[]}} FoundPath */
/** @typedef {{total: number, paths: FoundPath[], line: number | null, warnings: string[]}} FoundPaths */

export {};
