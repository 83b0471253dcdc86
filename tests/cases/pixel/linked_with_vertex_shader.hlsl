//@ run: -T ps_6_0 -E shade
//@ with: -T vs_6_0 -E cover
//@ in b0: 10.0
//@ out target0: 2.5 2.5 7.0 3.0 | 7.5 2.5 7.0 3.0 | 2.5 7.5 7.0 3.0 | 7.5 7.5 7.0 3.0
cbuffer Values : register(b0) { float scale; };
struct Link { float4 position : SV_Position; float2 uv : UV; int tag : TAG; float near : SV_ClipDistance; };
Link cover(uint id : SV_VertexID) {
    float2 uv = float2(id << 1 & 2, id & 2);
    Link link = { uv * 2 - 1, 0.5, 1, uv * scale, id + 7, 3 };
    return link;
}
float4 shade(Link link) : SV_Target { return float4(link.uv, link.tag, link.near); }
