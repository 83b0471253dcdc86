// A material's constants and texture slots.
#pragma once

cbuffer Material {
    uint HasDiffuseMap, HasNormalMap, HasSpecularMap, HasRoughnessMap, HasMetallicMap, HasAOMap, HasEmissiveMap;
    uint MaterialPadding;
    float4 DiffuseColour;
    float3 SpecularColour;
    float Shininess;
    float3 EmissiveColour;
    float EmissiveIntensity;
    float Metallic, Roughness, AO, NormalIntensity;
    float2 Tiling, Offset;
    float Opacity, AlphaCutoff;
};

// An empty slot holds white.
Texture2D DiffuseMap, NormalMap, RoughnessMap, MetallicMap, AOMap, EmissiveMap;
SamplerState DiffuseSampler, NormalSampler, RoughnessSampler, MetallicSampler, AOSampler, EmissiveSampler;

float diffuseMipLevel(float2 uv) {
    float2 size;
    DiffuseMap.GetDimensions(size.x, size.y);
    return log2(max(1, max(length(ddx(uv) * size), length(ddy(uv) * size))));
}
