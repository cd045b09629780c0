// The REST API, as the page and the component use it.

/** A refusal by the server, or a failure to reach it (status 0). A bad query has a position and a hint. */
export class Problem extends Error {
  constructor(status, { detail, title, position, hint, advice = [], replaces }) {
    super(detail || title || `The server answered ${status}.`);
    Object.assign(this, { status, position, hint, advice, replaces });
  }
}

// By route, the last request that was made in turn. The component makes a client for each search.
const turns = new Map();
const LONGEST_TURN = 60_000;

export class Client {
  constructor(server, token = "") {
    this.server = server;
    this.token = token;
  }

  url(route, parameters = {}) {
    const url = new URL(`api/v1/${route}`, this.server);
    url.search = queryString(parameters);
    return url;
  }

  get(route, parameters, signal) {
    return this.send("GET", route, { parameters, signal });
  }

  /**
   * As `get`, for hints that follow typing. The server works on after an abort, so a request for each key would
   * crowd out the search: this waits for the one before it, and is never sent if it is unwanted by then.
   */
  async getInTurn(route, parameters, signal) {
    const key = this.url(route).href;
    const answer = Promise.allSettled([turns.get(key)]).then(() => {
      signal.throwIfAborted();
      return this.get(route, parameters, AbortSignal.timeout(LONGEST_TURN));
    });
    turns.set(key, answer);
    return answer.finally(() => signal.throwIfAborted());
  }

  /** The answer's JSON. Once `signal` is aborted this throws, so an old answer can never be shown. */
  async send(method, route, options = {}) {
    const { text } = await this.exchange(method, route, options);
    options.signal?.throwIfAborted();
    return text ? JSON.parse(text) : null;
  }

  async exchange(method, route, { parameters, body, signal }) {
    const headers = {};
    if (this.token) headers.Authorization = `Bearer ${this.token}`;
    let response, text;
    try {
      response = await fetch(this.url(route, parameters), { method, headers, body, signal });
      text = await response.text();
    } catch {
      signal?.throwIfAborted();
      const foreign = new URL(this.server).origin !== location.origin;
      const hint = foreign ? `It must be running, with ${location.origin} in REFSCOPE_CORS_ORIGINS.` : "";
      throw new Problem(0, { detail: `Cannot reach ${this.server}`, hint });
    }
    if (response.ok) return { text, headers: response.headers };
    const isProblem = response.headers.get("Content-Type")?.includes("json");
    throw new Problem(response.status, isProblem ? JSON.parse(text) : {});
  }
}

export function queryString(parameters) {
  const given = Object.entries(parameters).filter(([, value]) => (value ?? "") !== "");
  // These are legal in a query string, and links stay readable with them.
  return String(new URLSearchParams(given)).replace(/%2F|%3A/g, decodeURIComponent);
}

/** Each call of the result aborts the signal of the call before, and gives a new one. */
export function latestOnly() {
  let controller;
  return () => {
    controller?.abort();
    controller = new AbortController();
    return controller.signal;
  };
}

export function isAbort(error) {
  return error.name === "AbortError";
}

/** Resolves after `milliseconds`, or throws once `signal` is aborted. */
export async function pause(milliseconds, signal) {
  await new Promise((resolve) => setTimeout(resolve, milliseconds));
  signal.throwIfAborted();
}
