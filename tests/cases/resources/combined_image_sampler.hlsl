// Rule 61: the attribute merges a texture and a sampler, shifted as `t`.
//@ has: OpVariable sampledimage Binding=100
//@ size t0: 2 1
//@ in t0: 0.0..8.0
#include "../case.hlsli"

[[vk::combinedImageSampler]] Texture2D image : register(t0);
[[vk::combinedImageSampler]] SamplerState filter : register(s0);
MAIN { put(image.SampleLevel(filter, F(float2(0.75, 0.5)), 0)); } //= 4.0..8.0
