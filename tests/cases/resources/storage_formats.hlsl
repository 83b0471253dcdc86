// Rule 62: a storage image's format comes from its element type, unless stated.
//@ has: OpTypeImage Rgba32f
//@ has: OpTypeImage Rg32i
//@ has: OpTypeImage R32ui
//@ has: OpTypeImage Rgba8
//@ size u1: 1 1
//@ size u2: 1 1
//@ size u3: 1 1
//@ size u4: 1 1
//@ out u1: 1.0 2.0 3.0 4.0
//@ out u2: -1 2
//@ out u3: 7
//@ out u4: 0xff0033ff
#include "../case.hlsli"

RWTexture2D<float4> floats : register(u1);
RWTexture2D<int2> ints : register(u2);
RWTexture2D<uint> word : register(u3);
[[vk::image_format("rgba8")]] RWTexture2D<float4> bytes : register(u4);
MAIN {
    uint2 at = U(0u);
    floats[at] = float4(1, 2, 3, 4);
    ints[at] = int2(-1, 2);
    word[at] = 7;
    bytes[at] = float4(1, 0.2, 0, 1);
}
