// Rule 1: indexing gives rows, constructors fill row by row, and `*` is per element.
//@ run:
//@ run: -Zpr
#include "../case.hlsli"

MAIN {
    float2x3 m = F(float2x3(1, 2, 3, 4, 5, 6));
    put(m[1]); //= 4.0 5.0 6.0
    put(m[I(0)][I(2)]); //= 3.0
    put((m * m)[1]); //= 16.0 25.0 36.0
    put((m / 2 + 1)[0]); //= 1.5 2.0 2.5
    put((-m)[0]); //= -1.0 -2.0 -3.0
    float3x2 n = float3x2(m[0], m[1]);
    put(n[1]); //= 3.0 4.0
    row_major float2x2 r = { m[0].xy, m[1].xy };
    column_major float2x2 c = r;
    put(c[0]); //= 1.0 2.0
    m[I(1)] = float3(7, 8, 9);
    m[I(0)][I(1)] = 10;
    put(m[0]); put(m[1]); //= 1.0 10.0 3.0 7.0 8.0 9.0
    put((float4)c); //= 1.0 2.0 4.0 5.0
    put(((float2x2)F(float4(1, 2, 3, 4)))[1]); //= 3.0 4.0
}
