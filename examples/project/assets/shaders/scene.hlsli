#pragma once

#define CASCADES 4

cbuffer Frame : register(b0) {
    float4x4 viewProjection;
    float4x4 cascadeMatrices[CASCADES];
    float4 cascadeEnds;
    float3 eye;
    float exposure;
    float3 sunDirection;
    float shadowTexel;
    float3 sunColour;
    uint lightCount;
    float3 ambient;
    float probeMips;
    float3 fogColour;
    float fogDensity;
    float fogFalloff;
    float tileSize;
    uint tilesAcross;
};

struct Light {
    float3 position;
    float range;
    float3 colour;
    float cosOuter;
    float3 direction;
    float cosInner;
};

StructuredBuffer<Light> lights : register(t8);
// For each tile of the screen, the start and the length of its part of `tileLights`.
StructuredBuffer<uint2> tiles : register(t9);
StructuredBuffer<uint> tileLights : register(t10);
Texture2DArray<float> shadowMap : register(t11);
TextureCube<float3> irradianceProbe : register(t12);
TextureCube<float3> reflectionProbe : register(t13);
Texture2D<float2> environmentBrdf : register(t14);

SamplerState materialSampler : register(s0);
SamplerState clampSampler : register(s1);
SamplerComparisonState shadowSampler : register(s2);

// SHADOWS: 0 none, 1 one tap, 2 a 3x3 filter.
float sunVisibility(float3 position) {
#if SHADOWS
    uint cascade = min(uint(dot(step(cascadeEnds, distance(position, eye)), 1)), CASCADES - 1);
    float4 clip = mul(cascadeMatrices[cascade], float4(position, 1));
    float3 at = float3(clip.xy * float2(0.5, -0.5) + 0.5, cascade);
#if SHADOWS == 1
    return shadowMap.SampleCmpLevelZero(shadowSampler, at, clip.z);
#else
    float sum = 0;
    [unroll] for (int y = -1; y <= 1; y++)
        [unroll] for (int x = -1; x <= 1; x++)
            sum += shadowMap.SampleCmpLevelZero(shadowSampler, at + float3(x, y, 0) * shadowTexel, clip.z);
    return sum / 9;
#endif
#else
    return 1;
#endif
}

// FOG: 0 none, 1 by distance, 2 thinning with height.
float3 applyFog(float3 colour, float3 position) {
    float3 ray = position - eye;
    float depth = length(ray) * fogDensity;
#if FOG == 2
    float rise = ray.y * fogFalloff;
    depth *= exp(-eye.y * fogFalloff) * (abs(rise) > 1e-4 ? (1 - exp(-rise)) / rise : 1);
#endif
#if FOG
    colour = lerp(fogColour, colour, exp(-depth));
#endif
    return colour;
}

// TONE_MAP: 0 leaves the colour linear.
float3 toneMap(float3 colour) {
    colour *= exposure;
#if TONE_MAP == 1
    colour /= 1 + colour;
#elif TONE_MAP == 2
    colour = saturate(colour * (2.51 * colour + 0.03) / (colour * (2.43 * colour + 0.59) + 0.14));
#elif TONE_MAP == 3
    colour = 1 - exp(-colour);
#elif TONE_MAP == 4
    colour /= 1 + dot(colour, float3(0.2126, 0.7152, 0.0722));
#endif
    return colour;
}
