//@ size t0: 2 2
//@ in t0: 1.0 2.0 3.0 4.0
#include "../case.hlsli"

Texture2DMS<float4> multi : register(t0);
MAIN {
    put(multi.Load(I(int2(1, 1)), I(3))); put(multi.sample[2][U(uint2(0, 1))].y); //= 1.0 2.0 3.0 4.0 2.0
    put(multi.GetSamplePosition(I(1))); //= 0.375 -0.125
}
