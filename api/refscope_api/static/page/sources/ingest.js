// Sends an input to be indexed. Only the server knows whether that would replace something; if so, the user is asked.

import { api } from "../session.js";
import { untilOver } from "./polling.js";

/** @typedef {import("./polling.js").Job} Job */

/**
 * Gives the job as it ended. If the user declines, this throws the server's refusal.
 * @param {{parameters: object, body: string | FormData}} request
 * @param {(sending: Promise<Job>) => Promise<Job>} watch sees each request on its way, and passes its job on
 * @returns {Promise<Job>}
 */
export async function ingest({ parameters, body }, watch) {
  /** @param {boolean} replace */
  const run = async (replace) =>
    untilOver(await watch(api.send("POST", "ingest", { parameters: { ...parameters, replace }, body })));
  let refusal;
  try {
    const job = await run(false);
    if (!job.replaces) return job;
    // What it would replace was stored after the request had been accepted.
    refusal = job.error;
  } catch (error) {
    const problem = /** @type {Error & {replaces?: object}} */ (error);
    if (!problem.replaces) throw error;
    refusal = problem.message;
  }
  if (!confirm(`The server says: ${refusal}.\n\nGo ahead all the same?`)) throw new Error(refusal);
  return run(true);
}
