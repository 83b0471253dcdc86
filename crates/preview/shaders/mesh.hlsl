// The built-in vertex, skinned or not, with a material.
#include "@builtin::triplanar"
#include "material.hlsli"
#include "surface.hlsli"

struct Vertex {
    float3 position : POSITION;
    float3 normal : NORMAL;
    float4 tangent : TANGENT;
    float4 colour : COLOR;
    float2 uv : TEXCOORD;
    int4 bones : BLENDINDICES;
    float4 weights : BLENDWEIGHT;
};

struct Varyings {
    float4 clip : SV_Position;
    float3 position : TEXCOORD0;
    float3 normal : TEXCOORD1;
    float4 tangent : TEXCOORD2;
    float4 colour : TEXCOORD3;
    float2 uv : TEXCOORD4;
};

// The columns of each matrix.
StructuredBuffer<float4> Bones;

Varyings VS_Main(Vertex vertex) {
    float4x4 skin = 0;
    [unroll] for (uint i = 0; i < 4; i++) {
        uint at = 4 * clamp(vertex.bones[i], 0, MAX_BONES - 1);
        if (vertex.weights[i] > 0) skin += vertex.weights[i] * float4x4(Bones[at], Bones[at + 1], Bones[at + 2], Bones[at + 3]);
    }
    float4x4 world = World;
    if (any(vertex.weights > 0)) world = mul(World, transpose(skin));

    Varyings output;
    output.position = mul(world, float4(vertex.position, 1)).xyz;
    output.clip = mul(ViewProjection, float4(output.position, 1));
    output.normal = normalize(transformNormal((float3x3)world, vertex.normal));
    output.tangent.xyz = normalize(mul((float3x3)world, vertex.tangent.xyz));
    output.tangent.w = vertex.tangent.w * sign(determinant((float3x3)world));
    output.colour = vertex.colour;
    output.uv = vertex.uv;
    return output;
}

Surface describe(Varyings input) {
    Surface surface = plainSurface(input.position, normalize(input.normal));
    float2 uv = input.uv * Tiling + Offset;
    float4 diffuse = DiffuseColour * input.colour * DiffuseMap.Sample(DiffuseSampler, uv);
    surface.albedo = diffuse.rgb;
    surface.alpha = diffuse.a * Opacity;
    surface.roughness = Roughness;
    surface.metallic = Metallic;
    surface.occlusion = AO;
    surface.emission = EmissiveColour * EmissiveIntensity;
    if (HasNormalMap) {
        float3 t = decodeNormal(NormalMap.Sample(NormalSampler, uv).xyz, NormalIntensity);
        float3 bitangent = cross(input.normal, input.tangent.xyz) * input.tangent.w;
        surface.normal = normalize(t.x * input.tangent.xyz + t.y * bitangent + t.z * input.normal);
    }
    if (HasRoughnessMap) surface.roughness *= RoughnessMap.Sample(RoughnessSampler, uv).r;
    if (HasMetallicMap) surface.metallic *= MetallicMap.Sample(MetallicSampler, uv).r;
    // With a map, the constant is its strength.
    if (HasAOMap) surface.occlusion = lerp(1, AOMap.Sample(AOSampler, uv).r, AO);
    if (HasEmissiveMap) surface.emission *= EmissiveMap.Sample(EmissiveSampler, uv).rgb;
    if (View == VIEW_MIP_LEVEL) surface.mipLevel = diffuseMipLevel(uv);
    if (CutsOut && surface.alpha < AlphaCutoff) discard;
    return surface;
}

#include "passes.hlsli"
