// Smooth ground without UVs.
#include "@builtin::triplanar"
#include "material.hlsli"
#include "surface.hlsli"

struct Varyings {
    float4 clip : SV_Position;
    float3 position : TEXCOORD0;
    float3 normal : TEXCOORD1;
    // With the ambient occlusion in w.
    float4 colour : TEXCOORD2;
};

Varyings VS_Main(float3 position : POSITION, float3 normal : NORMAL, float4 colour : COLOR) {
    Varyings output = { mul(ViewProjection, float4(position, 1)), position, normal, colour };
    return output;
}

Surface describe(Varyings input) {
    Surface surface = plainSurface(input.position, normalize(input.normal));
    float3 p = input.position * Tiling.x;
    surface.albedo = input.colour.rgb * triplanarColour(DiffuseMap, DiffuseSampler, p, surface.normal).rgb;
    surface.normal = triplanarNormal(NormalMap, NormalSampler, p, surface.normal, HasNormalMap * NormalIntensity);
    surface.roughness = Roughness;
    surface.occlusion = input.colour.w;
    if (View == VIEW_MIP_LEVEL) surface.mipLevel = diffuseMipLevel(p.xz);
    return surface;
}

#include "passes.hlsli"
