// Rule 63: an offset may come from a loop that unrolls.
//@ size t0: 4 1
//@ in t0: 0.0..16.0
#include "../case.hlsli"

Texture2D<float> image : register(t0);
SamplerState repeat : register(s0);
static const int2 taps[2] = { int2(1, 0), int2(3, 0) };
MAIN {
    [unroll] for (int i = 0; i < 2; i++) put(image.SampleLevel(repeat, F(float2(0.125, 0.5)), 0, taps[i])); //= 4.0 12.0
}
