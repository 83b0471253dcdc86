// The pixel shader of each pass. Include it last, after `Varyings` and `Surface describe(Varyings)`.

#if defined(SHADOW_PASS)

void PS_Main(Varyings input) {
    // A cutout discards.
    describe(input);
}

#else

Surface describeSide(Varyings input, bool isFront) {
    Surface surface = describe(input);
#ifndef ALWAYS_FRONT
    surface.normal *= isFront ? 1 : -1;
    surface.geometricNormal *= isFront ? 1 : -1;
#endif
    surface.emission = min(emissionOrDiagnostic(surface), 65504);
    return surface;
}

#if defined(GBUFFER_PASS)

struct GBuffer {
    float4 albedo : SV_Target0;
    float4 normal : SV_Target1;
    float4 material : SV_Target2;
    float4 emission : SV_Target3;
};

GBuffer PS_Main(Varyings input, bool isFront : SV_IsFrontFace) {
    Surface surface = describeSide(input, isFront);
    GBuffer output;
    output.albedo = float4(surface.albedo, surface.occlusion);
    output.normal = float4(surface.normal, 0);
    output.material = float4(surface.roughness, surface.metallic, surface.exposure, 0);
    output.emission = float4(surface.emission, 0);
    return output;
}

#else
#include "shading.hlsli"

float4 PS_Main(Varyings input, bool isFront : SV_IsFrontFace) : SV_Target {
    Surface surface = describeSide(input, isFront);
    return float4(shade(surface), surface.alpha);
}

#endif
#endif
