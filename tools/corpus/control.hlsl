// Work in proportion to LIGHTS. gpu.py times 22 against 20, to show that it would see a shader that is a tenth slower.

cbuffer Lights { float4 places[32], colours[32]; };

float4 shade(float3 position, float3 normal) {
    float4 sum = 0;
    [unroll] for (int i = 0; i < LIGHTS; i++) {
        float3 way = places[i].xyz - position;
        sum += colours[i] * saturate(dot(normalize(way), normal)) / (1 + dot(way, way));
    }
    return sum;
}

float4 vs(float3 position : POSITION, float3 normal : NORMAL) : SV_Position { return shade(position, normal); }

float4 ps(float3 position : POSITION, float3 normal : NORMAL) : SV_Target { return shade(position, normal); }

RWStructuredBuffer<float4> points;

[numthreads(64, 1, 1)]
void cs(uint id : SV_GroupIndex) {
    float4 p = points[id];
    [loop] for (int bounce = 0; bounce < 16; bounce++) p = shade(p.xyz, p.wzy);
    points[64 + id] = p;
}
