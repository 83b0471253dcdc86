// What the renderer pushes. Resources are bound by name, so none needs a register.
#pragma once

struct Light {
    float4x4 toShadow;
    float3 direction;
    // The width of a shadow texel in the world; 0 for a light without a map.
    float texel;
    float3 intensity;
    float padding;
};

cbuffer Frame {
    // In a shadow pass, these two are the light's, and Viewer is a direction with w = 0.
    float4x4 ViewProjection;
    float4 Viewer;
    // The ray through a pixel is Forward + x Right + y Up.
    float3 Forward;
    float Near;
    float3 Right;
    // The width of a pixel at a view depth of 1.
    float PixelSize;
    float3 Up;
    uint View;
    Light Sun;
    Light Fill;
    float4 Harmonics[9];
    float3 SkyColour;
    uint HasHDRI;
    float3 GroundColour;
    float HDRIMipCount;
    float AmbientIntensity;
    float Haze;
    uint Baseline;
    uint LastInstance;
};

cbuffer Object {
    float4x4 World;
    // Where a voxel chunk lies in rest space, and how far its fresh faces have weathered.
    float3 RestOrigin;
    float Weathering;
    // Whether the material is a cutout.
    uint CutsOut;
};

// Keeps normals perpendicular under uneven and negative scales. The result is not of unit length.
float3 transformNormal(float3x3 m, float3 normal) {
    float3x3 cofactors = { cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]) };
    return mul(cofactors, normal) * sign(dot(m[0], cofactors[0]));
}
