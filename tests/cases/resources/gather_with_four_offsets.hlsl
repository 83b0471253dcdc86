// Rule 63: lane k is lane k of the gather at offset k.
//@ dxc differs: it takes the first texel of each footprint
//@ size t0: 4 2
//@ in t0: 0.0..32.0
#include "../case.hlsli"

Texture2D image : register(t0);
SamplerState repeat : register(s0);
MAIN {
    float2 uv = F(float2(0.25, 0.5));
    put(image.GatherRed(repeat, uv, int2(0, 0), int2(1, 0), int2(2, 0), int2(1, 0))); //= 16.0 24.0 12.0 4.0
}
