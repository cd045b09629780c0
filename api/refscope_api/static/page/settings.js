// The choices that this browser remembers: theme, token and link templates.

import { fill, h } from "../shared/dom.js";
import { problemNotice } from "../shared/summary.js";
import { forgetDraft, withDraft } from "./drafts.js";
import { templateFault } from "./links.js";
import { applyTheme, preference, setPreference } from "./preferences.js";
import { forgetVisits } from "./router.js";
import { api, serverFacts } from "./session.js";
import { adoptToken } from "./token.js";
import { attempt, field, form, select, submit, tokenField } from "./widgets.js";

const THEMES = [
  ["", "As the system"],
  ["light", "Light"],
  ["dark", "Dark"],
];
const EXAMPLES = [
  "GitHub@llvm-19=https://github.com/llvm/llvm-project/blob/{revision}/{path}#L{line}",
  "VS Code=vscode://file/home/me/llvm-project/{path}:{line}:{column}",
].join("\n");

export async function settingsView(_, signal) {
  // This view is where a token is set, so it must open when the server refuses.
  const shared = await serverFacts().then(
    ({ links }) => links,
    () => [],
  );
  const outcome = h("div", { role: "status" });
  const templates = h("textarea", { name: "links", rows: 4, spellcheck: "false" }, preference("links"));
  const tokenLabel = tokenField(api.token);
  const tokenInput = tokenLabel.lastChild;
  const showToken = () => (tokenInput.value = tokenInput.defaultValue = api.token);
  addEventListener("storage", () => tokenInput.value === tokenInput.defaultValue && showToken(), { signal });

  function save({ theme, token, links }) {
    const wrong = links.split("\n").find((entry) => entry.trim() && templateFault(entry));
    if (wrong)
      return fill(outcome, problemNotice({ message: `Not a link template: ${wrong}`, hint: `It ${templateFault(wrong)}.` }));
    setPreference("theme", theme);
    setPreference("links", links.trim());
    forgetDraft("links");
    applyTheme();
    return attempt(fill(outcome), async () => {
      forgetVisits();
      if (token !== tokenInput.defaultValue) await adoptToken(token);
      showToken();
      fill(outcome, "Saved in this browser.");
    });
  }

  const element = h(
    "div.column",
    null,
    h("h1", null, "Settings"),
    form(
      "stack",
      save,
      field("Theme", select("theme", THEMES, preference("theme"))),
      tokenLabel,
      field("Link templates", withDraft("links", templates)),
      h(
        "p.quiet",
        null,
        "One a line, as Label=URL, or Label@source=URL for one source. {source}, {path}, {line}, {column} and {revision} are filled in:",
      ),
      h("pre", null, EXAMPLES),
      shared.length > 0 && [h("p.quiet", null, "This server adds:"), h("pre", null, shared.join("\n"))],
      h("div.fields", null, submit("Save"), outcome),
    ),
  );
  return { element, title: "Settings", transient: true };
}
