// Shared by the examples: the frame's constants and a physically based shading model.
#ifndef LIGHTING_HLSLI
#define LIGHTING_HLSLI

static const float PI = 3.14159265;
static const uint MAX_LIGHTS = 4;

struct Light {
    float3 position;
    float range;
    float3 colour;
    float intensity;
};

cbuffer Frame : register(b0) {
    float4x4 viewProjection;
    float3 eye;
    uint lightCount;
    Light lights[MAX_LIGHTS];
};

// What the vertex and domain shaders hand to the pixel shader.
struct Surface {
    float4 clip : SV_Position;
    float3 position : POSITION;
    float3 normal : NORMAL;
    float2 uv : TEXCOORD;
};

Surface makeSurface(float3 position, float3 normal, float2 uv) {
    Surface surface = { mul(viewProjection, float4(position, 1)), position, normalize(normal), uv };
    return surface;
}

struct Material {
    float3 albedo;
    float roughness;
    float metalness;

    // The light that leaves towards `v` for each unit that arrives from `l`.
    float3 reflectance(float3 n, float3 v, float3 l) {
        float3 h = normalize(v + l);
        float alpha2 = pow(max(roughness, 0.05), 4);
        float nh = saturate(dot(n, h)), lh = saturate(dot(l, h));
        float spread = nh * nh * (alpha2 - 1) + 1;
        float3 fresnel = lerp(lerp(0.04, albedo, metalness), 1, pow(1 - lh, 5));
        float3 specular = fresnel * alpha2 / (PI * spread * spread * max(4 * lh * lh, 0.1));
        return (albedo * (1 - metalness) / PI + specular) * saturate(dot(n, l));
    }
};

#endif
