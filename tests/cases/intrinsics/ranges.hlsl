#include "../case.hlsli"

MAIN {
    float3 v = F(float3(-1, 0.25, 3));
    put(abs(v)); put(saturate(v)); put(clamp(v, 0.5, 2)); //= 1.0 0.25 3.0 | 0.0 0.25 1.0 | 0.5 0.5 2.0
    put(clamp(I(int2(-5, 5)), -1, 2)); put(clamp(U(0xffffffffu), 1u, 9u)); //= -1 2 9
    put(max(I(-1), I(1))); put(max(U(0xffffffffu), U(1u))); put(min(v, 0)); //= 1 0xffffffff -1.0 0.0 0.0
    put(lerp(F(2.0), F(6.0), v)); //= -2.0 3.0 14.0
    put(smoothstep(0, 1, v)); put(smoothstep(F(2.0), F(4.0), F(3.0))); //= 0.0 0.15625 1.0 0.5
    put(mad(v, 2, 1)); put(mad(I(3), I(-4), I(5))); put(mad(U(3u), U(4u), U(5u))); //= -1.0 1.5 7.0 -7 17
    put(any(v)); put(all(v)); put(all(v * float3(1, 0, 1))); put(any(I(int2(0, 0)))); //= 1 1 0 0
}
