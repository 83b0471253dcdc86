// Loose voxels, as CUBES, as POINTS, or in a shadow map as SPECKS of one triangle.
#include "@builtin::tonemap"
#include "rock.hlsli"

// 24 bytes each. Cubes fill the buffer from its start and points from its end.
ByteAddressBuffer Instances;

struct Varyings {
    float4 clip : SV_Position;
    nointerpolation float3 normal : TEXCOORD0;
    // The tint with the face's exposure in its top byte, and the material.
    nointerpolation uint2 look : TEXCOORD1;
};

float4 unpackRotation(uint packed) {
    float3 small = ((packed >> uint3(0, 10, 20) & 1023) - 511.0) * (sqrt(0.5) / 511);
    float4 q = float4(small, sqrt(saturate(1 - dot(small, small))));
    uint largest = packed >> 30;
    return largest == 0 ? q.wxyz : largest == 1 ? q.zwxy : largest == 2 ? q.yzwx : q;
}

float3 rotate(float4 q, float3 v) {
    return v + 2 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

// Only the three faces towards the viewer are drawn. Corner 0 is the nearest, and each bit of a corner crosses the
// cube on one axis. A face's triangles start at the corner that lacks its axis's bit, which provides the flat values.
Varyings VS_Main(uint index : SV_VertexID
#if defined(POINTS) && defined(__spirv__)
    , [[vk::builtin("PointSize")]] out float pointSize : PSIZE
#endif
) {
#ifdef POINTS
    uint at = 24 * (LastInstance - index);
#elif defined(SPECKS)
    uint at = 24 * (index / 3);
#else
    uint at = 24 * (index >> 3);
#endif
    uint4 place = Instances.Load4(at);
    uint2 look = Instances.Load2(at + 16);
    float3 position = asfloat(place.xyz);
    float4 rotation = unpackRotation(place.w);
    float3 toViewer = rotate(rotation * float4(1, 1, 1, -1), Viewer.xyz - position * Viewer.w);
    float3 nearest = step(0, toViewer) * 2 - 1;

#ifdef POINTS
    float3 facing = abs(toViewer);
    uint axis = facing.x > max(facing.y, facing.z) ? 0 : facing.y > facing.z ? 1 : 2;
#ifdef __spirv__
    pointSize = 1;
#endif
#elif defined(SPECKS)
    // It has the mean area of the cube's outline, and lies behind the middle so as not to shade the cube itself.
    uint axis = 0, corner = index % 3;
    float2 offset = 1.075 * (corner == 0 ? float2(0, 1) : float2(corner == 1 ? 0.866 : -0.866, -0.5));
    float3 spread = offset.x * normalize(ViewProjection[0].xyz) + offset.y * normalize(ViewProjection[1].xyz);
    position += (spread - Viewer.xyz / 2) * f16tof32(look.y);
#else
    uint axis = (index & 1) == 0 ? 0 : (index & 2) == 0 ? 1 : 2;
    position += rotate(rotation, nearest * (0.5 - (index >> uint3(0, 1, 2) & 1)) * f16tof32(look.y));
#endif

    float3 normal = nearest * (axis == uint3(0, 1, 2));
    uint face = 2 * axis + any(normal < 0);
    Varyings output;
    output.clip = mul(ViewProjection, float4(position, 1));
    output.normal = rotate(rotation, normal);
    output.look = uint2(look.y >> (24 + face) & 1 ? look.x | 0xff000000 : look.x, look.y >> 16 & 255);
    return output;
}

Surface describe(Varyings input) {
    Surface surface = plainSurface(0, input.normal);
    Rock rock = Palette[input.look.y];
    uint4 tint = input.look.x >> uint4(0, 8, 16, 24) & 255;
    float3 inside = rock.fresh.rgb * colourNoise(tint.rgb, rock.traits.z);
    weather(surface, rock, decodeSrgb(tint.rgb / 255.0), inside, tint.a / 255.0);
#ifdef POINTS
    surface.kind = KIND_POINT;
#else
    surface.kind = KIND_CUBE;
#endif
    return surface;
}

#define ALWAYS_FRONT
#include "passes.hlsli"
