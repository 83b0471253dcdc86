// Rule 36: saturate(NaN) is 0, and clamp is min(max(x, lo), hi).
//@ dxc differs: it emits FClamp
//@ lacks: OpExtInst FClamp
#include "../case.hlsli"

MAIN {
    float nan = asfloat(U(0x7fc00000u));
    put(saturate(nan)); put(clamp(nan, F(2.0), F(3.0))); //= 0.0 2.0
}
