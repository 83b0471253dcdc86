// Lights a surface, for the deferred pass and the forward one alike.
#pragma once
#include "@builtin::lighting"
#include "surface.hlsli"

Texture2D<float> SunShadow;
SamplerComparisonState SunComparison;
Texture2D Environment;
SamplerState EnvironmentSampler;
Texture2D<float> FillShadow;
SamplerComparisonState FillComparison;

// 1 in the light, and outside the map.
float visibility(Light light, Texture2D<float> map, SamplerComparisonState comparison, Surface surface) {
    float3 at = mul(light.toShadow, float4(surface.position + surface.normal * light.texel, 1)).xyz;
    if (light.texel == 0 || any(abs(at.xy) > 1) || at.z < 0) return 1;
    float2 uv = at.xy * float2(0.5, -0.5) + 0.5;
    float sum = 0;
    [unroll] for (int y = -1; y <= 1; y++)
        [unroll] for (int x = -1; x <= 1; x++) sum += map.SampleCmpLevelZero(comparison, uv, min(at.z, 1), int2(x, y));
    return sum / 9;
}

float3 directLight(Light light, Surface surface, float3 toEye) {
    float3 f = cookTorrance(surface.normal, toEye, light.direction, surface.albedo, surface.roughness, surface.metallic);
    return f * light.intensity * max(dot(surface.normal, light.direction), 0);
}

float3 environment(float3 direction, float roughness) {
    if (!HasHDRI) return skyGradient(direction, SkyColour, GroundColour);
    return Environment.SampleLevel(EnvironmentSampler, equirectangularUv(direction), roughness * (HDRIMipCount - 1)).rgb;
}

float3 ambientLight(Surface surface, float3 toEye) {
    float3 diffuse = harmonicLight(Harmonics, surface.normal);
    if (Baseline) diffuse = environment(surface.normal, 0);
    float3 specular = environment(reflect(-toEye, surface.normal), surface.roughness);
    float nDotV = saturate(dot(surface.normal, toEye));
    return AmbientIntensity * indirectLight(diffuse, specular, nDotV, surface.albedo, surface.roughness, surface.metallic);
}

// The colour that the current view gives a surface whose emission has been through emissionOrDiagnostic.
float3 shade(Surface surface) {
    float3 ray = surface.position - Viewer.xyz, toEye = -normalize(ray);
    float sunlit = visibility(Sun, SunShadow, SunComparison, surface);
    float3 direct = directLight(Sun, surface, toEye) * sunlit +
                    directLight(Fill, surface, toEye) * visibility(Fill, FillShadow, FillComparison, surface);
    float3 indirect = surface.occlusion * ambientLight(surface, toEye);
    switch (View) {
    case VIEW_LIT: break;
    case VIEW_ALBEDO: return surface.albedo;
    case VIEW_NORMAL: return surface.normal / 2 + 0.5;
    case VIEW_AO: return surface.occlusion;
    case VIEW_ROUGHNESS: return surface.roughness;
    case VIEW_METALLIC: return surface.metallic;
    case VIEW_EXPOSURE: return surface.exposure;
    // The near plane is a fixed part of the distance to the camera's target, which this puts at one half.
    case VIEW_DEPTH: return exp2(-dot(ray, Forward) / Near * NEAR_PER_DISTANCE);
    case VIEW_SHADOW: return sunlit;
    case VIEW_DIRECT: return direct;
    case VIEW_INDIRECT: return indirect;
    default: return surface.emission;
    }
    float3 colour = direct + indirect + surface.emission;
    if (Haze > 0) colour = lerp(environment(-toEye, 0), colour, exp(-dot(ray, ray) * Haze * Haze));
    return min(colour, 65504);
}
