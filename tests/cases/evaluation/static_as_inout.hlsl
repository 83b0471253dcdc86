// Rule 26: a static passed as inout keeps its old value until the callee returns.
//@ dxc differs: its SPIR-V passes a reference
#include "../case.hlsli"

static int total;
int change(inout int x) { x = 5; return total; }
MAIN {
    total = I(1);
    put(change(total)); put(total); //= 1 5
}
