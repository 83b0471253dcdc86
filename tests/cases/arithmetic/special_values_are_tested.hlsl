// Rule 42: isnan and isinf are never folded away.
#include "../case.hlsli"

MAIN {
    float4 v = asfloat(U(uint4(0x7fc00000, 0x7f800000, 0xff800000, 0x3f800000)));
    put(isnan(v)); put(isinf(v)); put(isfinite(v)); //= 1 0 0 0 | 0 1 1 0 | 0 0 0 1
}
