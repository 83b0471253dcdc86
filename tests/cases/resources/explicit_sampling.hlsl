//@ size t0: 2 2 1 2
//@ in t0: 0.0..20.0
//@ size t1: 1 1 6
//@ in t1: 0.0..24.0
//@ size t2: 1 1 3
//@ in t2: 0.0..12.0
//@ size t3: 1 1 2
//@ in t3: 0.0..8.0
#include "../case.hlsli"

Texture2D flat : register(t0);
TextureCube<float> cube : register(t1);
Texture2DArray<float2> layers : register(t2);
Texture3D<float> volume : register(t3);
SamplerState repeat : register(s0);
MAIN {
    float2 corner = F(float2(0.25, 0.25));
    put(flat.SampleLevel(repeat, corner + float2(0.5, 0), 0)); //= 4.0..8.0
    put(flat.SampleLevel(repeat, corner * 2, 0).x); put(flat.SampleLevel(repeat, corner, F(1.0)).x); //= 6.0 16.0
    put(flat.SampleLevel(repeat, corner, 0, int2(0, 1)).x); //= 8.0
    put(flat.SampleGrad(repeat, corner, float2(0.01, 0), float2(0, 0.01)).x); //= 0.0
    put(flat.SampleGrad(repeat, corner, F(float2(4, 0)), float2(0, 4)).x); //= 16.0
    put(cube.SampleLevel(repeat, F(float3(0, -1, 0)), 0)); //= 12.0
    put(layers.SampleLevel(repeat, float3(corner, 2), 0)); //= 8.0 9.0
    put(volume.SampleLevel(repeat, float3(corner, 0.75), 0)); //= 4.0
}
