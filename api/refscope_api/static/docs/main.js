// The API reference, drawn from /openapi.json.

import { Problem } from "../shared/client.js";
import { fill, h } from "../shared/dom.js";
import { applyTheme } from "../page/preferences.js";
import { attempt, table } from "../page/widgets.js";
import { prose, schemaSection, typeOf } from "./schemas.js";
import { trial } from "./trial.js";

applyTheme();
const main = document.getElementById("view");
attempt(main, async () => {
  const response = await fetch("openapi.json");
  if (!response.ok) throw new Problem(response.status, {});
  fill(main, reference(await response.json()));
  document.getElementById(location.hash.slice(1))?.scrollIntoView();
});

function reference({ info, paths, components }) {
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ ...operation, path, method: method.toUpperCase() })),
  );
  const subjects = [...Map.groupBy(operations, (operation) => operation.tags[0])];
  const entry = ({ operationId, method, path }) =>
    h("a", { href: `#${operationId}` }, h("span.method", null, method), path);
  const contents = h(
    "nav.contents",
    { "aria-label": "Routes" },
    subjects.map(([subject, members]) => [h("b", null, subject), members.map(entry)]),
  );
  const text = h(
    "div.column",
    null,
    h("h1", null, `${info.title} API `, h("span.tag", null, info.version)),
    prose(info.description),
    Object.values(components.securitySchemes).map(({ description }) =>
      prose(`Send a token as \`Authorization: Bearer TOKEN\`: ${description}`),
    ),
    subjects.map(([subject, members]) => [h("h2", null, subject), members.map(operationSection)]),
    h("h2", null, "Types"),
    Object.entries(components.schemas)
      .sort(([a], [b]) => a.localeCompare(b))
      .map(([name, schema]) => schemaSection(name, schema)),
  );
  return h("div.reference", null, contents, text);
}

function operationSection(operation) {
  const { operationId, method, path, summary, description, parameters = [], requestBody, responses } = operation;
  const title = `${method} ${path}`;
  const parameterRows = parameters.map((parameter) =>
    h(
      "tr",
      null,
      h("td", null, h("code", null, parameter.name), parameter.required && [" ", h("span.tag", null, "required")]),
      h("td", null, typeOf(parameter.schema)),
      h("td", null, prose(parameter.description)),
    ),
  );
  const responseRows = Object.entries(responses).map(([status, response]) => {
    const headers = Object.entries(response.headers ?? {}).map(([name, header]) =>
      prose(`\`${name}\`: ${header.description}`),
    );
    return h(
      "tr",
      null,
      h("td", null, status),
      h("td", null, contentOf(response)),
      h("td", null, prose(response.description), headers),
    );
  });
  return h(
    "section.entry",
    { id: operationId },
    h("h3", null, h("span.method", null, method), " ", h("code", null, path)),
    prose(`${summary} ${description ?? ""}`),
    parameters.length > 0 && table(`Parameters of ${title}`, ["Parameter", "Type", "Meaning"], parameterRows),
    requestBody && h("div.body", null, h("span.quiet", null, "Body"), contentOf(requestBody)),
    table(`Answers of ${title}`, ["Status", "Body", "Meaning"], responseRows),
    method === "GET" && trial(operation),
  );
}

function contentOf({ content = {} }) {
  return Object.entries(content).map(([media, { schema }]) =>
    h("div", null, typeOf(schema), " ", h("span.quiet", null, media)),
  );
}
