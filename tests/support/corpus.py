"""A seeded tree of C++, IR and text, and a way to publish it in segments whose files interleave."""

import hashlib
import random
import time
import uuid

from refscope.index.catalog import Published, update_catalog
from refscope.index.manifest import build_manifest
from refscope.index.reader import IndexReader
from refscope.ingest.batch import analyse_into_segment
from refscope.model import Document

VARIABLES = ["Reg", "reg", "Dst", "Src0", "Src1", "MRI", "größe", "tmp_1", "Kelvin"]
METHODS = ["addUse", "addDef", "addImm", "getReg", "getOpcode", "constrainAll"]
OPCODES = ["G_ADD", "G_FADD", "G_SUB", "COPY", "V_MOV_B32"]
QUALIFIERS = ["TargetOpcode", "llvm::TargetOpcode", "Toy", "MyToy"]
VERBS = ["legalize", "select", "lower", "emit"]
PROSE = ["TODO: handle addUse here", "déjà vu, Reg", "aaaa aaa", "see \u212aelvin", "x = y + 1;", "😀 Dst"]


def _statement(rng, depth=0):
    variable, method = rng.choice(VARIABLES), rng.choice(METHODS)
    opcode = f"{rng.choice(QUALIFIERS)}::{rng.choice(OPCODES)}"
    kind = rng.randrange(8 if depth < 2 else 6)
    if kind == 0:
        chain = "".join(f"\n      .{rng.choice(METHODS)}({rng.choice(VARIABLES)})" for _ in range(rng.randrange(4)))
        return f"  BuildMI(BB, I, DL, TII.get({opcode})){chain};"
    if kind == 1:
        return f"  {variable} = MI.{method}({rng.choice(VARIABLES)}); // {rng.choice(PROSE)}"
    if kind == 2:
        return f'  report("{rng.choice(PROSE)}", {variable}); {method}(rare_{rng.randrange(4000)});'
    if kind == 3:
        return f"  unsigned {variable} = {opcode};\n"
    if kind < 6:
        return f"  if ({variable} == {opcode})\n    {method}({variable}, {variable});"
    if kind == 6:
        return f"  struct Local {{\n  void visit() {{\n{_statement(rng, depth + 1)}\n  }}\n  }};"
    arms = "".join(
        f"  case {rng.choice(QUALIFIERS)}::{name}:\n{_statement(rng, depth + 1)}\n{rng.choice(['', '  break;'])}\n"
        for name in rng.sample(OPCODES, 3)
    )
    return f"  switch ({variable}) {{\n{arms}  }}"


def _cpp(rng):
    parts = [f"// {rng.choice(PROSE)}", f"int {rng.choice(VARIABLES)} = {rng.choice(METHODS)}(0);"]
    for _ in range(rng.randrange(30)):
        name = rng.choice(["", "Toy::", "MyToy::"]) + rng.choice(VERBS) + rng.choice(["Add", "Load", "Store"])
        body = "\n".join(_statement(rng) for _ in range(rng.randrange(12)))
        parts.append(f"bool {name}(Register {rng.choice(VARIABLES)}) {{\n{body}\n}}\n")
    return "\n".join(parts)


def _ir(rng):
    return "".join(
        f"define i32 @{rng.choice(VERBS)}_{n}(i32 %Reg) {{\n"
        "  %Dst = call i32 @llvm.toy.add(i32 %Reg)\n  ret i32 %Dst\n}\n"
        for n in range(rng.randrange(20))
    )


def _text(rng):
    return "\n".join(" ".join(rng.choices(PROSE + METHODS + OPCODES, k=3)) for _ in range(rng.randrange(60)))


def generate_tree(seed, files):
    rng, tree = random.Random(seed), {"empty.txt": b""}
    for number in range(files):
        make, extension = rng.choice([(_cpp, "cpp"), (_cpp, "cpp"), (_cpp, "h"), (_ir, "ll"), (_text, "txt")])
        folder = rng.choice(["lib/Toy", "lib/Toy-2", "lib/Öl", "include", "test/Toy"])
        tree[f"{folder}/file{number}.{extension}"] = make(rng).encode()
    return tree


def store_segment(store, files):
    """`files` maps paths to text or to excerpts. Returns them as stored."""
    documents = (
        Document(path, hashlib.md5(repr(files[path]).encode()).digest(), files[path]) for path in sorted(files)
    )
    built = analyse_into_segment(uuid.uuid4().hex, documents, [])
    store.put_blobs(built.blobs)
    return IndexReader(store).segment_files([built.info])


def publish(store, source, stored_files, derived=None):
    snapshot = uuid.uuid4().hex
    manifest, summary = build_manifest(snapshot, stored_files, derived or {})
    store.put_blobs([manifest])
    store.settle()
    update_catalog(store, lambda catalog: catalog.sources.update({source: Published(snapshot, summary, time.time())}))
    return snapshot
