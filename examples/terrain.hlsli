// What the terrain's hull and domain shaders share.
#include "lighting.hlsli"

struct Corner {
    float3 position : POSITION;
    float2 uv : TEXCOORD;
};

struct Factors {
    float edges[4] : SV_TessFactor;
    float inside[2] : SV_InsideTessFactor;
};
