// Rule 23: inner braces mean nothing; only the count of scalars must match.
#include "../case.hlsli"

struct Inner { int a; float2 b; };
struct Outer { Inner inner; uint c[2]; };
MAIN {
    float3 v = F(float3(1.5, 2.5, 3.5));
    Outer flat = { v, { 4 }, { { 5 } } };
    put(flat.inner.a); put(flat.inner.b); put(flat.c[0]); put(flat.c[1]); //= 1 2.5 3.5 4 5
    float spread[] = { flat, v.xy };
    put(spread[I(3)]); put(spread[6]); put((uint)sizeof(spread)); //= 4.0 2.5 28
    float2 pairs[] = { 1, 2, v, 6 };
    put(pairs[I(2)]); //= 3.5 6.0
    int2x2 m = { v, 9, };
    put(m[1]); //= 3 9
    int grid[2][3] = { 1, 2, 3, v };
    put(grid[I(1)][I(2)]); //= 3
}
