// Blends four bones for each vertex.
#include "lighting.hlsli"

cbuffer Skeleton : register(b1) {
    row_major float3x4 bones[64];
};

struct Vertex {
    float3 position : POSITION;
    float3 normal : NORMAL;
    float2 uv : TEXCOORD;
    uint4 joints : BLENDINDICES;
    float4 weights : BLENDWEIGHT;
};

Surface main(Vertex vertex) {
    float3x4 skin = 0;
    [unroll] for (int i = 0; i < 4; i++)
        skin += bones[vertex.joints[i]] * vertex.weights[i];
    return makeSurface(mul(skin, float4(vertex.position, 1)), mul((float3x3)skin, vertex.normal), vertex.uv);
}
