// The deferred pass: lights the G-buffer, and draws the sky where it is empty.

Texture2D Albedo, Normal, Properties;
Texture2D<float> Depth;
SamplerState AlbedoSampler, NormalSampler, PropertiesSampler, DepthSampler;

#include "shading.hlsli"

Texture2D Emission;
SamplerState EmissionSampler;
[[vk::image_format("rgba16f")]] RWTexture2D<float4> Lit;

[numthreads(GROUP_EDGE, GROUP_EDGE, 1)]
void CS_Main(uint2 pixel : SV_DispatchThreadID) {
    float2 size;
    Depth.GetDimensions(size.x, size.y);
    if (any(pixel >= size)) return;
    float2 uv = (pixel + 0.5) / size;
    float3 ray = Forward + (2 * uv.x - 1) * Right + (1 - 2 * uv.y) * Up;

    // Depth is reversed, with the far plane at infinity.
    float depth = Depth.SampleLevel(DepthSampler, uv, 0);
    if (depth == 0) {
        Lit[pixel] = float4(View == VIEW_LIT ? environment(normalize(ray), 0) : 0, 1);
        return;
    }
    float4 albedo = Albedo.SampleLevel(AlbedoSampler, uv, 0);
    float3 properties = Properties.SampleLevel(PropertiesSampler, uv, 0).rgb;
    float3 normal = normalize(Normal.SampleLevel(NormalSampler, uv, 0).xyz);
    Surface surface = plainSurface(Viewer.xyz + ray * (Near / depth), normal);
    surface.albedo = albedo.rgb;
    surface.occlusion = albedo.a;
    surface.roughness = properties.r;
    surface.metallic = properties.g;
    surface.exposure = properties.b;
    surface.emission = Emission.SampleLevel(EmissionSampler, uv, 0).rgb;
    Lit[pixel] = float4(shade(surface), 1);
}
