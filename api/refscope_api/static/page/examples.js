// Example queries. Each is run before it is shown, so none leads to an empty page.

import { term } from "../shared/text.js";
import { symbolTerm } from "./names/queries.js";
import { api } from "./session.js";

const ENOUGH = 5;
const ABOUT_LLVM = [
  ["all addUse in legalize* functions", "plain English of a few shapes"],
  ["symbol:MachineInstr::getOpcode role:call", "the calls of one method, not of all with its name"],
  ["derives:TargetInstrInfo", "a class's subclasses, at any depth"],
  ["overrides:TargetInstrInfo::copyPhysReg", "a virtual method's overrides"],
  ["TargetOpcode::G_* role:case in:select*", "the opcodes that selectors handle"],
  ["builds:V_READFIRSTLANE_B32", "where an instruction is built"],
  ["def:V_ADD_F32_e64", "a name that TableGen generates"],
  ["entity:amdgcn_rcp", "an intrinsic under all its spellings"],
  ["getNode under:FADD", "what happens in the switch arms of one opcode"],
  ["BuildMI -has:eraseFromParent in:select*", "functions that lack something"],
  ["G_FMUL role:check", "tests that check for an opcode"],
];

/** Yields `{query, meaning, total}`. */
export async function* workingExamples(signal) {
  const search = (query) => api.get("search", { q: query, limit: 1 }, signal);
  const shown = new Set();

  async function* tried(examples) {
    for (const [query, meaning] of examples) {
      const { total } = await search(query);
      if (total.lines > 0 && !shown.has(query) && shown.add(query)) yield { query, meaning, total };
    }
  }

  yield* tried(ABOUT_LLVM);
  if (shown.size >= ENOUGH) return;
  for (const seed of ["call:* in:*", "*"]) {
    const [hit] = (await search(seed)).hits;
    if (hit) return yield* tried(about(hit));
  }
}

function about({ matches: [{ symbol, qualified_symbol: qualified }], function: name }) {
  const examples = [
    [term("ref", symbol), "every reference to a name"],
    ...(qualified ? [[symbolTerm("symbol", qualified), "the references to one C++ symbol"]] : []),
    [term("def", name ?? symbol), "a definition"],
    [`${term("ref", symbol.slice(0, 3))}*`, "symbols that start alike"],
  ];
  return name ? [...examples, [`call:* ${term("in", name)}`, "the calls in one function"]] : examples;
}
