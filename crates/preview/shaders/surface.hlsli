// What a shader says of the point that it draws.
#pragma once
#include "frame.hlsli"

struct Surface {
    float3 position;
    float3 albedo;
    float alpha;
    float3 normal;
    float roughness;
    float metallic;
    float occlusion;
    float exposure;
    float3 emission;
    // Only for the diagnostic views.
    float3 geometricNormal;
    float mipLevel;
    float3 kind;
};

static const float3 KIND_MESH = 0.25, KIND_CUBE = float3(0, 1, 0), KIND_POINT = float3(1, 0, 0);

Surface plainSurface(float3 position, float3 normal) {
    Surface surface = (Surface)0;
    surface.position = position;
    surface.normal = surface.geometricNormal = normal;
    surface.alpha = surface.occlusion = surface.exposure = 1;
    surface.kind = KIND_MESH;
    return surface;
}

// What the G-buffer has no room for takes the place of emission while it is viewed.
float3 emissionOrDiagnostic(Surface surface) {
    if (View == VIEW_GEOMETRIC_NORMAL) return surface.geometricNormal / 2 + 0.5;
    if (View == VIEW_MIP_LEVEL) return saturate(1.5 - abs(min(surface.mipLevel, 8) / 2 - float3(3, 2, 1)));
    if (View == VIEW_PIECES) return surface.kind;
    return surface.emission;
}
