// Rule 38: ties round to even, sign gives int, and step, ldexp and atan2 have their own order.
#include "../case.hlsli"

MAIN {
    put(round(F(float4(0.5, 1.5, 2.5, -2.5)))); //= 0.0 2.0 2.0 -2.0
    put(sign(F(float3(-3, 0, 2)))); put(sign(I(-5))); //= -1 0 1 -1
    put(step(F(2.0), F(float3(1, 2, 3)))); //= 0.0 1.0 1.0
    put(ldexp(F(3.0), F(2.0))); put(ldexp(F(1.0), F(0.5))); //= ~12.0 ~1.41421
    put(atan2(F(1.0), F(-1.0))); put(atan2(F(-1.0), F(2.0))); //= ~2.35619 ~-0.46365
    put(floor(F(-1.5))); put(ceil(F(-1.5))); put(trunc(F(-1.5))); //= -2.0 -1.0 -1.0
}
