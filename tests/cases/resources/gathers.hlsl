// Rule 63: a gather's offset need not be a constant.
//@ size t0: 4 2
//@ in t0: 0.0..32.0
#include "../case.hlsli"

Texture2D image : register(t0);
SamplerState repeat : register(s0);
MAIN {
    float2 uv = F(float2(0.25, 0.5));
    put(image.Gather(repeat, uv)); put(image.GatherBlue(repeat, uv)); //= 16.0 20.0 4.0 0.0 | 18.0 22.0 6.0 2.0
    put(image.GatherGreen(repeat, uv, int2(1, 0))); //= 21.0 25.0 9.0 5.0
    put(image.GatherAlpha(repeat, uv, I(int2(2, 0)))); //= 27.0 31.0 15.0 11.0
}
