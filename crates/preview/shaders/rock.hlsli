// What voxel meshes and loose cubes share.
#pragma once
#include "surface.hlsli"

struct Rock {
    // Colours, with the roughness in w.
    float4 weathered;
    float4 fresh;
    // Metallic, emission, colour noise, and how much of the texture shows.
    float4 traits;
};

StructuredBuffer<Rock> Palette;

// From 0.92 to 1.08, for a full `amount`.
float colourNoise(int3 voxel, float amount) {
    uint3 spread = asuint(voxel) * uint3(0x8da6b343, 0xd8163841, 0xcb1ab31f);
    uint hash = spread.x ^ spread.y ^ spread.z;
    hash = (hash ^ hash >> 15) * 0x2c1b3c6d;
    return 1 + amount * 0.08 * ((hash >> 16) / 32767.5 - 1);
}

void weather(inout Surface surface, Rock rock, float3 outside, float3 inside, float exposure) {
    surface.albedo = lerp(inside, outside, exposure);
    surface.roughness = lerp(rock.fresh.w, rock.weathered.w, exposure);
    surface.metallic = rock.traits.x;
    surface.emission = surface.albedo * rock.traits.y;
    surface.exposure = exposure;
}
