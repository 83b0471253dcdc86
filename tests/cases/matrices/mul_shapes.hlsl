// Rule 4: a vector is a row on the left and a column on the right.
#include "../case.hlsli"

MAIN {
    float2x3 m = F(float2x3(1, 2, 3, 4, 5, 6));
    float3x2 n = F(float3x2(1, 0, 2, 1, 0, 3));
    put(mul(F(float2(1, 10)), m)); //= 41.0 52.0 63.0
    put(mul(m, F(float3(1, 10, 100)))); //= 321.0 654.0
    put(mul(m[0], m[1])); //= 32.0
    put((float4)mul(m, n)); //= 5.0 11.0 14.0 23.0
    put(mul(n, m)[1]); //= 6.0 9.0 12.0
    put(mul(F(2.0), m)[1]); //= 8.0 10.0 12.0
    put(mul(m[0], F(2.0))); //= 2.0 4.0 6.0
    put(mul(F(2.0), F(4.0))); //= 8.0
    put(transpose(m)[2]); //= 3.0 6.0
}
