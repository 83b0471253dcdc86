// Chunks of greedy quads. Their look depends on rest space alone, so it stays with a piece that moves.
#include "@builtin::triplanar"
#include "material.hlsli"
#include "rock.hlsli"

struct Varyings {
    float4 clip : SV_Position;
    float3 rest : TEXCOORD0;
    float occlusion : TEXCOORD1;
    // Bytes: face, exposure and material.
    nointerpolation uint look : TEXCOORD2;
};

// Bytes: x, y, z and face; occlusion, exposure and material.
Varyings VS_Main(uint place : TEXCOORD0, uint look : TEXCOORD1, uint index : SV_VertexID) {
    Varyings output;
    output.rest = RestOrigin + (place >> uint3(0, 8, 16) & 255);
    output.occlusion = 0.4 + 0.2 * (look & 3);
    output.look = look & ~255u | place >> 24;

    // Growing each quad by a sliver of a pixel closes the cracks where a corner meets another quad's edge.
    uint axis = place >> 25;
    float2 corner = (index >> uint2(0, 1) & 1) - 0.5;
    float3 outward = axis == 0 ? float3(0, corner) : axis == 1 ? float3(corner.x, 0, corner.y) : float3(corner, 0);
    float4 position = mul(World, float4(output.rest, 1));
    float sliver = dot(position.xyz - Viewer.xyz, Forward) * Viewer.w * PixelSize / 32;
    position.xyz += normalize(mul((float3x3)World, outward)) * sliver;
    output.clip = mul(ViewProjection, position);
    return output;
}

Surface describe(Varyings input) {
    uint axis = input.look >> 1 & 3;
    float3 normal = (axis == uint3(0, 1, 2)) * (input.look & 1 ? -1.0 : 1.0);
    float exposure = max((input.look >> 8 & 255) / 255.0, Weathering);
    Rock rock = Palette[input.look >> 16 & 255];
    float noise = colourNoise(int3(floor(input.rest - normal / 2)), rock.traits.z);

    // A face lies in one of the three planes, which has all the weight, so one sample does for all.
    float2 uv = triplanarUv(input.rest * Tiling.x, axis);
    float3 patina = lerp(1, DiffuseMap.Sample(DiffuseSampler, uv).rgb, rock.traits.w);
    float strength = HasNormalMap * NormalIntensity * rock.traits.w * exposure;
    float3 bump = decodeNormal(NormalMap.Sample(NormalSampler, uv).xyz, strength);

    Surface surface = plainSurface(mul(World, float4(input.rest, 1)).xyz, normalize(mul((float3x3)World, normal)));
    surface.normal = normalize(mul((float3x3)World, whiteoutBlend(normal, bump, bump, bump)));
    weather(surface, rock, rock.weathered.rgb * patina * noise, rock.fresh.rgb * noise, exposure);
    surface.occlusion = input.occlusion;
    if (View == VIEW_MIP_LEVEL) surface.mipLevel = diffuseMipLevel(uv);
    return surface;
}

#include "passes.hlsli"
