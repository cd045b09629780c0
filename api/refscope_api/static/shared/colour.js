// Syntax colour, a line at a time. It only paints: the server alone decides what is a reference.

const words = (list) => new Set(list.split(" "));
const STRING = String.raw`"(?:[^"\\]|\\.)*"?`;
const SLASH_COMMENT = String.raw`//.*|/\*.*?(?:\*/|$)`;
const NUMBER = String.raw`\d[\w.']*`;
const NAME = String.raw`[\p{L}_][\p{L}\d_]*`;
const DOTTED_NAME = String.raw`[\p{L}_][\p{L}\d_]*(?:[.-]+\w+)*`;
// A RUN or check line is a comment to its compiler, but is the substance of a test.
const DIRECTIVE = /^\s*(?:;+|#+|\/\/+)\s*[A-Z][\w-]*:(?<!(?:TODO|FIXME|NOTE|XXX):)(?!:)/;
const EXPECTATION = /^\s*\/\/+\s*expected-(?:error|warning|remark|note)(?:-re)?\s*(?:@[\w+-]+)?/;
// In the generic form, an operation's name stands in quotes that open no string.
const GENERIC_NAME = String.raw`"\w+\.[\w.]+`;

function grammar(rules, keywords = "") {
  const pattern = Object.entries(rules).map(([kind, source]) => `(?<${kind}>${source})`);
  return { kinds: Object.keys(rules), pattern: new RegExp(pattern.join("|"), "gsu"), keywords: words(keywords) };
}

const IR_RULES = { string: STRING, variable: String.raw`[%$][\w.]+`, number: NUMBER, name: DOTTED_NAME };
const GRAMMARS = {
  cpp: grammar(
    {
      comment: SLASH_COMMENT,
      string: String.raw`${STRING}|'(?:[^'\\]|\\.){1,8}'`,
      keyword: String.raw`^\s*#\s*\w+`,
      number: NUMBER,
      name: NAME,
    },
    "alignas auto bool break case catch char class const const_cast constexpr continue decltype default delete do " +
      "double else enum explicit extern false final float for friend goto if inline int long mutable namespace new " +
      "noexcept nullptr operator override private protected public reinterpret_cast return short signed sizeof " +
      "static static_assert static_cast struct switch template this throw true try typedef typename union unsigned " +
      "using virtual void volatile while",
  ),
  tablegen: grammar(
    {
      comment: SLASH_COMMENT,
      string: STRING,
      keyword: "![a-z]+",
      variable: String.raw`\$\w+`,
      number: NUMBER,
      name: NAME,
    },
    "assert bit bits class code dag def defm defset deftype defvar else false field foreach if in include int let " +
      "list multiclass string then true",
  ),
  llvm: grammar(
    { comment: ";.*", ...IR_RULES },
    "alloca attributes br call constant declare define getelementptr global invoke label load phi ret select store " +
      "switch tail target to type unreachable",
  ),
  mir: grammar(
    { comment: String.raw`;.*|^\s*#.*`, ...IR_RULES },
    "body dead declare define implicit implicit-def killed liveins name registers renamable successors undef",
  ),
  mlir: grammar(
    {
      comment: "//.*",
      string: String.raw`(?!${GENERIC_NAME}"\(|(?<=${GENERIC_NAME})"\()${STRING}`,
      variable: String.raw`[%^][\w$.-]+`,
      number: String.raw`\d[\w.?]*`,
      name: DOTTED_NAME,
    },
    "attributes call dense false ins iter_args loc module outs private public return step to true",
  ),
  text: grammar({ name: NAME }),
  directive: grammar({ variable: String.raw`\{\{.*?\}\}`, number: NUMBER, name: DOTTED_NAME }),
};

/** Whether the first of these lines seems to lie inside a block comment that began above them. */
export function startsInComment(lines, language) {
  if (language !== "cpp" && language !== "tablegen") return false;
  const first = lines.find((text) => /\/\*|\*\//.test(text));
  return first === undefined ? /^\s*\*(\s|$)/.test(lines[0] ?? "") : /^(?:(?!\/\*|\/\/|").)*\*\//.test(first);
}

/** The `[start, end, kind]` spans of a line, in order. `state.inComment` carries over to the next line. */
export function tokenise(text, language, state) {
  const spans = [];
  let { kinds, pattern, keywords } = GRAMMARS[language] ?? GRAMMARS.text;
  const directive = DIRECTIVE.exec(text) ?? (language === "mlir" && EXPECTATION.exec(text));
  if (state.inComment) {
    const close = text.indexOf("*/");
    state.inComment = close < 0;
    spans.push([0, close < 0 ? text.length : close + 2, "comment"]);
  } else if (directive) {
    spans.push([0, directive[0].length, "directive"]);
    ({ kinds, pattern, keywords } = GRAMMARS.directive);
  }
  pattern.lastIndex = spans[0]?.[1] ?? 0;
  for (let found; (found = pattern.exec(text));) {
    const [token] = found;
    let kind = kinds.find((name) => found.groups[name] !== undefined);
    if (kind === "comment") state.inComment = token.startsWith("/*") && !token.endsWith("*/");
    else if (kind === "name" && keywords.has(token)) kind = "keyword";
    else if (kind === "name" && text[pattern.lastIndex] === "(" && language !== "text") kind = "call";
    spans.push([found.index, pattern.lastIndex, kind]);
  }
  return spans;
}
