//@ size t0: 8 4 1 3
//@ size t1: 4 2 5
//@ size t2: 4 4 12
//@ size t3: 8 4 2 2
//@ size t4: 4 2
//@ size t5: 16
//@ size u1: 3 2 4
#include "../case.hlsli"

Texture2D flat : register(t0);
Texture2DArray layers : register(t1);
TextureCubeArray cubes : register(t2);
Texture3D volume : register(t3);
Texture2DMS<float4> multi : register(t4);
Buffer<float4> typed : register(t5);
RWTexture2DArray<float> written : register(u1);
MAIN {
    uint4 u;
    float2 f;
    flat.GetDimensions(f.x, f.y); put(f); //= 8.0 4.0
    flat.GetDimensions(U(1u), u.x, u.y, u.z); put(u.xyz); //= 4 2 3
    layers.GetDimensions(u.x, u.y, u.z); put(u.xyz); //= 4 2 5
    cubes.GetDimensions(u.x, u.y, u.z); put(u.xyz); //= 4 4 2
    volume.GetDimensions(1, u.x, u.y, u.z, u.w); put(u); //= 4 2 1 2
    multi.GetDimensions(u.x, u.y, u.z); put(u.xyz); //= 4 2 4
    typed.GetDimensions(u.x); put(u.x); //= 16
    written.GetDimensions(u.x, u.y, u.z); put(u.xyz); //= 3 2 4
}
