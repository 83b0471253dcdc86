// Rule 70: FXC expands the operands of `##` first.
//@ run:
//@ out u0: 1
//@ run: -flegacy-macro-expansion
//@ out u0: 2
#include "../case.hlsli"

#define JOIN(a, b) a##b
#define TAIL Expanded
static const int valueTAIL = 1, valueExpanded = 2;
MAIN { put(JOIN(value, TAIL)); }
