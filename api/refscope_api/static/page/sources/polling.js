// Follows a job until it is over.

import { pause } from "../../shared/client.js";
import { forgetVisits } from "../router.js";
import { api } from "../session.js";
import { mayPass } from "../widgets.js";

const [FIRST_WAIT, LONGEST_WAIT] = [100, 1000];

/** @typedef {{id: string, state: string, error?: string, waiting?: string | false, replaces?: object}} Job */

/** @param {Job} job */
export function isOver({ state }) {
  return state !== "queued" && state !== "running";
}

/**
 * Gives the job as it ended. With no `signal` this goes on when the view is left.
 * @param {Job} job
 * @param {(now: Job) => void} onChange
 * @param {AbortSignal} signal
 * @returns {Promise<Job>}
 */
export async function untilOver(job, onChange = () => {}, signal = new AbortController().signal) {
  let now = job;
  for (let wait = FIRST_WAIT; !isOver(now); wait = Math.min(LONGEST_WAIT, wait * 1.5)) {
    await pause(wait, signal);
    try {
      now = await api.get(`jobs/${job.id}`, {}, signal);
      onChange(now);
    } catch (error) {
      // The server may be restarting. Until it answers, the job's last state must not pass for its present one.
      const waiting = mayPass(error) && `${/** @type {Error} */ (error).message} (trying again)`;
      onChange({ ...now, state: "unknown", waiting });
      if (!waiting) throw error;
    }
  }
  if (now.state === "done") forgetVisits();
  return now;
}
