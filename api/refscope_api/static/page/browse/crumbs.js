// A path as a heading, in which the source and each folder are links.

import { h } from "../../shared/dom.js";
import { folderAddress, lineage } from "./address.js";

/**
 * @param {string} source
 * @param {string} path a file's or a folder's
 */
export function crumbs(source, path) {
  if (!path) return h("h1.crumbs", null, h("b", null, source));
  const names = path.split("/");
  const folders = lineage(path)
    .slice(0, -1)
    .map((folder, depth) => [h("a", { href: folderAddress(source, folder) }, names[depth]), slash()]);
  return h(
    "div.crumbs",
    null,
    h("a.tag", { href: folderAddress(source), title: `The top folder of ${source}` }, source),
    h("h1", null, folders, h("b", null, names.at(-1))),
  );
}

function slash() {
  return [h("span.slash", null, "/"), h("wbr")];
}
