#include "../case.hlsli"

MAIN {
    put(determinant(F(float2x2(1, 2, 3, 4)))); //= -2.0
    put(determinant(F(float3x3(2, 0, 1, 1, 3, 2, 1, 1, 4)))); //= 18.0
    put(determinant(F(float4x4(1, 0, 2, -1, 3, 0, 0, 5, 2, 1, 4, -3, 1, 0, 5, 0)))); //= 30.0
}
