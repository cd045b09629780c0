// JSON Schemas as short text.

import { h } from "../shared/dom.js";
import { table } from "../page/widgets.js";

/** Paragraphs, with `code` in backticks. */
export function prose(text = "") {
  const inline = (paragraph) => paragraph.split("`").map((part, index) => (index % 2 ? h("code", null, part) : part));
  return text
    .split("\n\n")
    .filter(Boolean)
    .map((paragraph) => h("p", null, inline(paragraph)));
}

export function typeOf(schema) {
  const range = "minimum" in schema && `${schema.minimum} to ${schema.maximum ?? "any"}`;
  const limits = [range, "default" in schema && `default ${JSON.stringify(schema.default)}`].filter(Boolean);
  return [h("code", null, shape(schema)), limits.length > 0 && h("div.quiet", null, limits.join(", "))];
}

function shape(schema) {
  const joined = (parts, separator) => parts.map((part, index) => [index > 0 && separator, part]);
  const choices = schema.anyOf ?? schema.oneOf;
  if (schema.$ref) {
    const name = schema.$ref.split("/").at(-1);
    return h("a", { href: `#type-${name}` }, name);
  }
  if (choices) return joined(choices.map(shape), " | ");
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(" | ");
  if (schema.prefixItems) return ["[", joined(schema.prefixItems.map(shape), ", "), "]"];
  if (schema.items) return [shape(schema.items), "[]"];
  if (schema.properties)
    return [
      "{",
      joined(
        Object.entries(schema.properties).map(([name, value]) => [name, ": ", shape(value)]),
        ", ",
      ),
      "}",
    ];
  if (schema.additionalProperties) return ["{string: ", shape(schema.additionalProperties), "}"];
  return schema.format === "binary" ? "bytes" : (schema.type ?? "any");
}

export function schemaSection(name, schema) {
  const rows = Object.entries(schema.properties ?? {}).map(([property, value]) => {
    const optional = !schema.required?.includes(property) && [" ", h("span.tag", null, "optional")];
    return h(
      "tr",
      null,
      h("td", null, h("code", null, property), optional),
      h("td", null, typeOf(value), prose(value.description)),
    );
  });
  const fields = rows.length ? table(`Fields of ${name}`, ["Field", "Type"], rows) : typeOf(schema);
  return h(
    "section.entry",
    { id: `type-${name}` },
    h("h3", null, h("code", null, name)),
    prose(schema.description),
    fields,
  );
}
