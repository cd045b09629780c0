// Notices that the sources have changed, whoever changed them, so that views kept for Back are not shown stale.

import { listSources } from "./session.js";

/** @type {Promise<string | null>} */
let known = look();

/** @returns {Promise<string | null>} null if the server will not say */
function look() {
  return listSources().then(JSON.stringify, () => null);
}

/** Since the page loaded, or since this was last asked. */
export async function haveSourcesChanged() {
  const [before, now] = await Promise.all([known, look()]);
  if (now !== null) known = Promise.resolve(now);
  return now !== null && now !== before;
}
