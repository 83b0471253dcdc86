#include "../case.hlsli"

MAIN {
    float2x2 m = F(float2x2(-1.5, 4, 9, 0.25));
    put((float4)abs(m)); //= 1.5 4.0 9.0 0.25
    put((float4)saturate(m)); //= 0.0 1.0 1.0 0.25
    put((float4)max(m, 2)); //= 2.0 4.0 9.0 2.0
    put((float4)lerp(m, m * 3, (float2x2)0.5)); //= -3.0 8.0 18.0 0.5
    put((int4)sign(m)); //= -1 1 1 1
    put((float4)floor(m)); //= -2.0 4.0 9.0 0.0
    put(asuint(m)[1]); //= 9.0 0.25
}
