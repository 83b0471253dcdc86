// Lights a textured, alpha-tested surface.
#include "lighting.hlsli"

Texture2D albedoMap : register(t1);
Texture2D<float2> roughnessMetalnessMap : register(t2);
SamplerState trilinear : register(s3);

float4 main(Surface surface) : SV_Target {
    float4 albedo = albedoMap.Sample(trilinear, surface.uv);
    Material material = { albedo.rgb, roughnessMetalnessMap.Sample(trilinear, surface.uv) };
    clip(albedo.a - 0.25);

    float3 n = normalize(surface.normal), v = normalize(eye - surface.position);
    float3 colour = 0.03 * material.albedo;
    for (uint i = 0; i < min(lightCount, MAX_LIGHTS); i++) {
        Light light = lights[i];
        float3 toLight = light.position - surface.position;
        float falloff = 1 - length(toLight) / light.range;
        if (falloff <= 0) continue;
        colour += material.reflectance(n, v, normalize(toLight)) * light.colour * light.intensity * falloff * falloff;
    }
    return float4(colour, albedo.a);
}
