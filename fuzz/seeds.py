"""Where each target starts from: whole inputs, and the fragments that a mutation splices in."""

import random
from collections.abc import Iterator
from pathlib import Path

from refscope.query.terms import TERMS

_EXAMPLES = Path(__file__).parent.parent / "examples" / "tree"
_PATTERNS = {"cpp": "*.cpp", "resolver": "*.h", "tablegen": "*.td", "llvm": "*.ll", "mir": "*.mir", "text": "*.ll"}
SEED_BYTES = 2048

_LISTINGS = [
    "xref: /p/lib/A.cpp\nLines Matching refs:f\n\n4 void A::f(int n) {  in f()  function in A\n7   .f(2)  in g()\n",
    "Searched refs:f (Results 1 - 1 of 1) sorted by relevance\n/p/lib/\nH A D\tA.cpp\t4 f(); in g()\n[all ...]\n",
    '<a class="s" href="/source/xref/p/A.cpp#7"><span class="l">7</span> .<b>f</b>(2)</a>  '
    '<a class="scope" href="/source/xref/p/A.cpp#4">in g()</a><br/>',
    "Lines Matching refs:X\n3 ; A-NEXT: [[X:%[0-9]+]]:gpr = COPY $x0\n4 ; A-NEXT: RET [[X]]\n",
]
_LUCENE = [
    '+add* "B.addUse(" -path:test/a.c OR refs:A::b^2 0xffull\nB . addUse\n(0xFFull, A::b)',
    "/a[b-d]+(e|f)?/ && !(x?z || 1.5)\nabde xyz 1.5.1",
]
_MLIR = """// RUN: mlir-opt %s --toy-fold | FileCheck %s
// CHECK-LABEL: func @f
module @m { func.func @f(%a: i32 {toy.x}) -> i32 {
  %0:2 = "toy.pair"(%a) <{k = 1}> ({ ^bb0(%b: i32): toy.yield }) : (i32) -> (i32, i32)
  return %0#1 : i32 } }
// -----
"func.func"() ({ toy.stop }) {sym_name = "g"} : () -> ()
"""

_PATCHES = [
    "diff --git a/a.cpp b/a.cpp\n--- a/a.cpp\n+++ b/a.cpp\n@@ -1,2 +1,2 @@ f\n a\n-b\n+c\n-- \n2.39\n",
    'diff --git "a/\\303\\251" b/c d\nrename from "\\303\\251"\nrename to c d\n',
    "--- /dev/null\t1970-01-01 00:00:00 +0000\n+++ x\n@@ -0,0 +1 @@\n+a\n\\ No newline at end of file\n",
]

_OUTPUTS = [
    'opt: /s/a.cpp:12: int a::f(): Assertion `x && "why"\' failed.\n #0 0x7f01 a::f<b>(int) /s/a.cpp:12:3\n',
    "why\nUNREACHABLE executed at a.cpp:3!\n1.\tRunning pass 'A' on function '@f'\n0  llc 0x00000001 _ZN1a1fEi + 5\n",
    "%select{a|%0 b%s1}0 %diff{$ to $|c}0,1\n10:00:00 # | a.c:1:2: \x1b[31merror: a c [-Werror,-Wx]",
]

# Separated by spaces; `~` stands for a space within one.
_LIT = r"""RUN:~ DEFINE:~ FileCheck~ --check-prefixes=A,B -check-prefix=A%x -DX=1 -D#N= ~-DFOO~ ~|~ \ CHECK:~ A-LABEL:~
    B-NEXT:~ A{LITERAL}: COM: END. [[X:.*]] [[X]] [[$X]] [[#N:]] [[#N-1]] [[@LINE-1]] [[# ]] {{ }}
    [a-z] a.b 0.s 1-2 -- @f f: é —"""
_IR = r"""define~ declare~ @f( @"a~b"( %x ~=~ { } ) ; " \0A \0 !0 %ir.x %v.sub0 %subreg.s . -"""
_FRAGMENTS = {
    "query": r"""all~ ~in~ ~functions calls~to~ definition~of~ - -- + " \ / | * ? :: : ~ operator () @ a é case:no""",
    "opengrok": r"""~ ~ a B é İ 0x1f 1.5 ull . :: : " " / / ( ) [ ] { } + - ! * ? \ \u00e9 ^2 ^ | @ < ~AND~ ~OR~ ~&&~
        ~TO~ NOT~ defs: path: type:c *:*""",
    "listing": r"""12~ ~~in~f() ~~function~in~A xref:~/a/b.cpp Lines~Matching~refs:a >~ ``` <br/> <b> </a> &amp; … a""",
    "patch": r"""diff~--git~ a/x~ b/x ---~ +++~ /dev/null @@~-1~+1~@@ @@~-0,0~+1,2~@@ + - ~ \ " \303 é rename~to~
        new~file~mode~ deleted~file~mode~ Binary~files~ ~and~ ~differ diff~--cc~""",
    "output": r"""#1~ 0x00000001~ frame~ a.c:1:2:~ error:~ CHECK:~ Assertion~ failed:~ ` ' ( ) < > :: operator _ZN1a
        ?f@ ,~file~ ~at~ [-W ] %select{ %plural{ %diff{ | }0 $ %0 a""",
    "cpp": r"""{ } ( ) ; :: < > , " ' R"( )" /* */ // #if~ #else #endif #define~ class~ namespace~ operator template
        switch(x) case~ : BuildMI( cl::opt< void~f() = ? [ ] //~RUN:~FileCheck //~""" + _LIT,
    "resolver": r"""{ } ( ) ; :: < > , . -> * & = : A~ B~ x~ f( struct~A struct~B:A template<class~T> T~ using~
        using~namespace~ namespace~A typedef~ auto~ enum~ virtual~ return~ #define~A #define~f(x)~ ## #if~ #endif""",
    "tablegen": r"""def~ defm~ class~ multiclass~ foreach~ let~ ~in~ if~ ~then~ { } [{ }] < > ( ) : ; # " /* */ NAME
        #ifdef~ #endif a = //~RUN:~FileCheck //~""" + _LIT,
    "llvm": f"{_LIT} {_IR} ;~RUN:~FileCheck",
    "mir": f"{_LIT} {_IR} #~RUN:~FileCheck --- ... name:~f name:~'a~b' body: #~ $x",
    "text": f"{_LIT} #~RUN:~FileCheck #~",
    "mlir": r"""func.func~@f( module~ module~@m~{ return "a.b"() ({ }) <{ sym_name~=~"f" { } ( ) , : " \" %x %c-1:2
        ~=~ ^bb0 ^b(%a:~i1): #m !t.u attributes~ transform.sequence~{ @"a~é" @"" ->~ //~ //~----- expected-error~@+1~{{
        expected-note@below{{ //~RUN:~FileCheck """ + _LIT,
}  # fmt: skip


def fragments(target: str) -> list[bytes]:
    names = [f"{spec.name}:" for spec in TERMS] if target == "query" else ["\n", "\n", "\n\n", " "]
    return [fragment.replace("~", " ").encode() for fragment in (*_FRAGMENTS[target].split(), *names)]


def seeds(target: str) -> list[bytes]:
    if target == "query":
        return [spec.example.encode() for spec in TERMS] + [b"all addUse in legalize* functions"]
    if target == "opengrok":
        return [query.encode() for query in _LUCENE]
    if target == "listing":
        return [listing.encode() for listing in _LISTINGS]
    if target == "patch":
        return [patch.encode() for patch in _PATCHES]
    if target == "mlir":
        return [_MLIR.encode()]
    if target == "output":
        return [output.encode() for output in _OUTPUTS]
    texts = [path.read_bytes() for path in sorted(_EXAMPLES.rglob(_PATTERNS[target]))]
    return [text[start : start + SEED_BYTES] for text in texts for start in range(0, len(text), SEED_BYTES)]


def spliced(target: str, count: int) -> Iterator[bytes]:
    """Seeded runs of fragments, some of them put into a seed."""
    chance, parts, whole = random.Random(target), fragments(target), seeds(target)
    for _ in range(count):
        data = b"".join(chance.choices(parts, k=chance.randrange(8 if target in ("query", "opengrok") else 40)))
        if chance.random() < 0.3:
            seed = chance.choice(whole)[:400]
            cut = chance.randrange(len(seed))
            data = seed[:cut] + data + seed[cut:]
        yield data
