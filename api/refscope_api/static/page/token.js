// Stores a token, but only one that the server takes: a mistyped one must not displace one that works.

import { Client, latestOnly } from "../shared/client.js";
import { setPreference } from "./preferences.js";
import { api } from "./session.js";

const nextCheck = latestOnly();

/**
 * An empty token clears the stored one. A wrong one throws.
 * @param {string} typed
 */
export async function adoptToken(typed) {
  const [token, signal] = [typed.trim(), nextCheck()];
  if (token && !(await allowsAnything(token, signal))) {
    throw new Error("That token does not allow anything on this server, so it was not saved.");
  }
  setPreference("token", token);
}

/**
 * @param {string} token
 * @param {AbortSignal} signal
 */
async function allowsAnything(token, signal) {
  const [given, anonymous] = await Promise.all([rights(token, signal), rights("", signal)]);
  return (given.read && !anonymous.read) || (given.write && !anonymous.write);
}

/**
 * @param {string} token
 * @param {AbortSignal} signal
 * @returns {Promise<{read: boolean, write: boolean}>}
 */
function rights(token, signal) {
  return new Client(api.server, token).get("server", {}, signal).then(
    ({ writable }) => ({ read: true, write: writable }),
    (error) => {
      if (error.status !== 401) throw error;
      return { read: false, write: false };
    },
  );
}
