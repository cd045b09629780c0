; RUN: llc -mtriple=toy -global-isel < %s | FileCheck %s --check-prefixes=CHECK,EXACT
; RUN: llc -mtriple=toy -global-isel -toy-fast-divide < %s \
; RUN:   | FileCheck %s --check-prefixes=CHECK,FAST

define float @divide(float %a, float %b) {
; CHECK-LABEL: divide:
; EXACT:       call __toy_reciprocal
; FAST:        rcp [[INVERSE:r[0-9]+]], r1
; FAST-NEXT:   fmul r0, r0, [[INVERSE]]
  %quotient = fdiv float %a, %b
  ret float %quotient
}

; CHECK-LABEL: reciprocal:
; CHECK:       rcp r0, r0
define float @reciprocal(float %x) {
  %inverse = call float @llvm.toy.rcp(float %x)
  ret float %inverse
}

; CHECK-LABEL: exact_reciprocal:
; CHECK:       call __toy_reciprocal
define float @exact_reciprocal(float %x) {
  %inverse = call float @llvm.toy.rcp.exact(float %x)
  ret float %inverse
}

declare float @llvm.toy.rcp(float)
declare float @llvm.toy.rcp.exact(float)
