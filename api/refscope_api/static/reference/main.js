// Starts Swagger UI on /openapi.json.

import { preference } from "../page/preferences.js";

/** @typedef {{createElement(tag: string, properties: object | null, ...children: unknown[]): unknown}} React */

/**
 * Swagger UI renders Markdown through `innerHTML`, which the content policy forbids.
 * Our descriptions use only code spans, so this plugin builds those as elements.
 * @param {{React: React}} system
 */
function codeSpansOnly({ React }) {
  /** @param {{source?: string}} properties */
  function Markdown({ source }) {
    const parts = (source ?? "").split("`");
    const children = parts.map((part, index) => (index % 2 ? React.createElement("code", null, part) : part));
    return React.createElement("div", { className: "renderedMarkdown" }, React.createElement("p", null, ...children));
  }
  return { components: { Markdown } };
}

/**
 * The description's paths start at the root, but a proxy may serve refscope under a prefix.
 * @param {{url: string}} request
 */
function underOurPrefix(request) {
  const home = new URL("./", location.href).href;
  const root = `${location.origin}/`;
  if (request.url.startsWith(root) && !request.url.startsWith(home))
    request.url = home + request.url.slice(root.length);
  return request;
}

const theme = preference("theme") || (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
document.documentElement.classList.toggle("dark-mode", theme === "dark");

/** @type {(options: object) => unknown} */
const SwaggerUIBundle = Reflect.get(window, "SwaggerUIBundle");
SwaggerUIBundle({
  url: "openapi.json",
  dom_id: "#reference",
  deepLinking: true,
  plugins: [codeSpansOnly],
  requestInterceptor: underOurPrefix,
  validatorUrl: null, // The default is a service on another host.
});
