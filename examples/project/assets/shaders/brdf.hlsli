#pragma once

#include "scene.hlsli"

static const float PI = 3.14159265;

struct Surface {
    float3 position;
    float3 normal;
    float3 view;
    float3 diffuse;
    float3 reflectance;
    float roughness;
    float occlusion;
    float3 coatNormal;
    float coat;
    float coatRoughness;
    float3 sheen;
};

float distribution(float nh, float alpha) {
    float d = nh * nh * (alpha * alpha - 1) + 1;
    return alpha * alpha / (PI * d * d);
}

float visibility(float nv, float nl, float alpha) {
    float a2 = alpha * alpha;
    return 0.5 / max(nl * sqrt(nv * nv * (1 - a2) + a2) + nv * sqrt(nl * nl * (1 - a2) + a2), 1e-5);
}

float3 fresnel(float3 reflectance, float cosine) {
    return reflectance + (1 - reflectance) * pow(saturate(1 - cosine), 5);
}

float3 reflected(Surface surface, float3 toLight) {
    float3 halfway = normalize(surface.view + toLight);
    float nl = saturate(dot(surface.normal, toLight)), nv = abs(dot(surface.normal, surface.view)) + 1e-5;
    float nh = saturate(dot(surface.normal, halfway)), vh = saturate(dot(surface.view, halfway));
    float alpha = surface.roughness * surface.roughness;
    float3 f = fresnel(surface.reflectance, vh);
    float3 light = (1 - f) * surface.diffuse / PI + f * distribution(nh, alpha) * visibility(nv, nl, alpha);
#if SHEEN
    light += surface.sheen * (2 + 1 / alpha) * pow(saturate(1 - nh * nh), 0.5 / alpha) / (8 * PI * (nl + nv - nl * nv));
#endif
#if CLEAR_COAT
    float coat = surface.coat * fresnel(0.04, vh).x;
    float coatLobe = distribution(saturate(dot(surface.coatNormal, halfway)), surface.coatRoughness * surface.coatRoughness);
    light = light * (1 - coat) + coat * coatLobe * 0.25 / max(vh * vh, 1e-4);
#endif
    return light * nl;
}

float3 fromLight(Surface surface, Light light) {
    float3 offset = light.position - surface.position;
    float squared = max(dot(offset, offset), 1e-4), ratio = squared / (light.range * light.range);
    float window = saturate(1 - ratio * ratio);
    float3 toLight = offset * rsqrt(squared);
    float cone = smoothstep(light.cosOuter, light.cosInner, dot(-toLight, light.direction));
    return reflected(surface, toLight) * light.colour * (cone * window * window / squared);
}

float3 fromEnvironment(Surface surface) {
#if PROBES
    float nv = saturate(dot(surface.normal, surface.view));
    float2 scale = environmentBrdf.SampleLevel(clampSampler, float2(nv, surface.roughness), 0);
    float3 mirror = reflect(-surface.view, surface.normal);
    float3 light = irradianceProbe.SampleLevel(clampSampler, surface.normal, 0) * surface.diffuse;
    light += reflectionProbe.SampleLevel(clampSampler, mirror, surface.roughness * probeMips)
        * (surface.reflectance * scale.x + scale.y);
#if CLEAR_COAT
    mirror = reflect(-surface.view, surface.coatNormal);
    float3 coat = reflectionProbe.SampleLevel(clampSampler, mirror, surface.coatRoughness * probeMips);
    light = lerp(light, coat, surface.coat * fresnel(0.04, nv).x);
#endif
    return light * surface.occlusion;
#else
    return ambient * surface.diffuse * surface.occlusion;
#endif
}
