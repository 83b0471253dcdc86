// A forward-shaded metal and roughness material. Each feature is an axis in prismc.toml.

#include "brdf.hlsli"

cbuffer Material : register(b1) {
    float4 baseColour;
    float3 emissiveColour;
    float alphaCutoff;
    float3 sheenColour;
    float metallic;
    float roughness;
    float normalScale;
    float heightScale;
    float coatStrength;
    float coatRoughness;
};

cbuffer Object : register(b2) {
    float4x4 world;
    float4x4 bones[64];
};

Texture2D albedoMap : register(t0);
Texture2D<float2> normalMap : register(t1);
// Occlusion, roughness and metalness.
Texture2D<float3> surfaceMap : register(t2);
Texture2D<float3> emissiveMap : register(t3);
Texture2D<float> heightMap : register(t4);

struct Vertex {
    float3 position : POSITION;
    float3 normal : NORMAL;
    float4 tangent : TANGENT;
    float2 uv : TEXCOORD;
#if SKINNED
    uint4 joints : BLENDINDICES;
    float4 weights : BLENDWEIGHT;
#endif
};

struct Pixel {
    float4 screen : SV_Position;
    float3 position : POSITION;
    float3 normal : NORMAL;
    float4 tangent : TANGENT;
    float2 uv : TEXCOORD;
};

Pixel vertex_main(Vertex vertex) {
    float4x4 transform = world;
#if SKINNED
    float4x4 skin = 0;
    [unroll] for (int i = 0; i < 4; i++)
        skin += bones[vertex.joints[i]] * vertex.weights[i];
    transform = mul(world, skin);
#endif
    Pixel pixel;
    pixel.position = mul(transform, float4(vertex.position, 1)).xyz;
    pixel.screen = mul(viewProjection, float4(pixel.position, 1));
    pixel.normal = mul((float3x3)transform, vertex.normal);
    pixel.tangent = float4(mul((float3x3)transform, vertex.tangent.xyz), vertex.tangent.w);
    pixel.uv = vertex.uv;
    return pixel;
}

// Marches along the view ray, in tangent space, until it is below the height field.
float2 displace(float2 uv, float3 view) {
    float steps = lerp(24, 8, saturate(view.z));
    float2 stride = view.xy / max(view.z, 0.1) * heightScale / steps, dx = ddx(uv), dy = ddy(uv);
    float above = 0, below = 0;
    [loop] for (float level = 1; level > 0; level -= 1 / steps) {
        below = heightMap.SampleGrad(materialSampler, uv, dx, dy) - level;
        if (below >= 0)
            break;
        above = -below;
        uv -= stride;
    }
    return uv + stride * saturate(below / max(above + below, 1e-5));
}

// ALPHA: 0 opaque, 1 cut out, 2 blended. LIGHTS: 0 only the sun, 1 every light, 2 those of the pixel's tile.
float4 pixel_main(Pixel pixel, bool isFront : SV_IsFrontFace) : SV_Target {
    Surface surface;
    surface.position = pixel.position;
    surface.view = normalize(eye - pixel.position);
    surface.coatNormal = surface.normal = normalize(pixel.normal) * (isFront ? 1 : -1);
    float3 tangent = normalize(pixel.tangent.xyz);
    float3x3 frame = float3x3(tangent, cross(surface.normal, tangent) * pixel.tangent.w, surface.normal);

    float2 uv = pixel.uv;
#if PARALLAX
    uv = displace(uv, mul(frame, surface.view));
#endif
    float4 colour = baseColour;
#if ALBEDO_MAP
    colour *= albedoMap.Sample(materialSampler, uv);
#endif
#if ALPHA == 1
    clip(colour.a - alphaCutoff);
#endif
#if NORMAL_MAP
    float2 slope = (normalMap.Sample(materialSampler, uv) * 2 - 1) * normalScale;
    surface.normal = normalize(mul(float3(slope, sqrt(saturate(1 - dot(slope, slope)))), frame));
#endif
    float3 factors = float3(1, roughness, metallic);
#if SURFACE_MAP
    factors *= surfaceMap.Sample(materialSampler, uv);
#endif
#if PARALLAX
    // Hollows get less of the sky.
    factors.x *= lerp(0.5, 1, heightMap.Sample(materialSampler, uv));
#endif
    surface.occlusion = factors.x;
    surface.roughness = max(factors.y, 0.045);
    surface.diffuse = colour.rgb * (1 - factors.z);
    surface.reflectance = lerp(0.04, colour.rgb, factors.z);
    surface.coat = coatStrength;
    surface.coatRoughness = coatRoughness;
    surface.sheen = sheenColour;

    float3 light = fromEnvironment(surface);
    light += reflected(surface, sunDirection) * sunColour * sunVisibility(pixel.position);
#if LIGHTS == 1
    for (uint i = 0; i < lightCount; i++)
        light += fromLight(surface, lights[i]);
#elif LIGHTS == 2
    uint2 tile = uint2(pixel.screen.xy / tileSize);
    uint2 range = tiles[tile.y * tilesAcross + tile.x];
    for (uint i = 0; i < range.y; i++)
        light += fromLight(surface, lights[tileLights[range.x + i]]);
#endif
#if EMISSIVE
    light += emissiveColour * emissiveMap.Sample(materialSampler, uv);
#endif
    light = toneMap(applyFog(light, pixel.position));
#if ALPHA == 2
    return float4(light * colour.a, colour.a);
#else
    return float4(light, 1);
#endif
}
