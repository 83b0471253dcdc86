// Rule 21: `a op= b` computes in the common type, then converts back.
#include "../case.hlsli"

MAIN {
    int i = I(7);
    i *= F(0.5);
    put(i); //= 3
    float f = F(1.5);
    f += I(2);
    put(f); //= 3.5
    uint2 u = U(uint2(9, 5));
    u /= 2;
    u <<= I(1);
    put(u); //= 8 4
    float3 v = F(float3(1, 2, 3));
    put(v++); put(--v); //= 1.0 2.0 3.0 | 1.0 2.0 3.0
}
