//@ dxc differs: Mesa refuses its product of two transposes
#include "../case.hlsli"

MAIN {
    float2x3 product = mul(transpose(F(float2x2(1, 2, 3, 4))), transpose(F(float3x2(1, 0, 0, 1, 1, 1))));
    put(product[0]); put(product[1]); //= 1.0 3.0 4.0 | 2.0 4.0 6.0
}
