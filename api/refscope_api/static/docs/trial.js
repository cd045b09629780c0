// Sends a GET request from the reference and shows the answer.

import { queryString } from "../shared/client.js";
import { fill, h } from "../shared/dom.js";
import { api } from "../page/session.js";
import { attempt, field, form, submit, textInput } from "../page/widgets.js";

const LONGEST_SHOWN = 50_000;

export function trial({ path, parameters = [] }) {
  const answer = h("div");

  async function send(values) {
    const inQuery = parameters.filter((parameter) => parameter.in === "query").map(({ name }) => [name, values[name]]);
    const url = new URL(`.${path.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(values[name]))}`, api.server);
    url.search = queryString(Object.fromEntries(inQuery));
    const response = await fetch(url, { headers: api.token ? { Authorization: `Bearer ${api.token}` } : {} });
    const isJson = response.headers.get("Content-Type")?.includes("json");
    const text = isJson ? JSON.stringify(await response.json(), null, 2) : await response.text();
    const shown = text.length > LONGEST_SHOWN ? `${text.slice(0, LONGEST_SHOWN)}\n… cut here` : text;
    fill(
      answer,
      h("p", null, h("b", null, response.status), " ", h("code", null, url.href)),
      h("pre", { tabindex: 0 }, shown),
    );
  }

  const fields = parameters.map(({ name, required, schema }) =>
    field(name, textInput(name, schema.examples?.[0], { required, size: required ? 40 : 10 })),
  );
  const request = form("fields", (values) => attempt(answer, () => send(values)), fields, submit("Send"));
  return h("details.trial", null, h("summary", null, "Try it"), request, answer);
}
