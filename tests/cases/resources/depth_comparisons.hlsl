//@ size t0: 2 2
//@ in t0: 0.125 0.25 0.75 0.875
#include "../case.hlsli"

Texture2D<float> depths : register(t0);
SamplerComparisonState atMost : register(s0);
MAIN {
    put(depths.SampleCmpLevelZero(atMost, F(float2(0.25, 0.75)), F(0.5))); //= 1.0
    put(depths.SampleCmpLevelZero(atMost, F(float2(0.25, 0.75)), F(0.5), int2(0, -1))); //= 0.0
    put(depths.GatherCmp(atMost, F(float2(0.5, 0.5)), F(0.8))); //= 0.0 1.0 0.0 0.0
}
