// Rule 43: each row and each element takes a location, the same way in both stages.
//@ run: -T ps_6_0 -E shade
//@ with: -T vs_6_0 -E cover
//@ out target0: 6.0 9.0 11.0 12.0 | 6.0 9.0 11.0 12.0 | 6.0 9.0 11.0 12.0 | 6.0 9.0 11.0 12.0
struct Base { nointerpolation float2x3 frame : FRAME; };
struct Link : Base { nointerpolation float2 pairs[2] : PAIR; int2 whole : WHOLE; float4 position : SV_Position; };
Link cover(uint id : SV_VertexID) {
    Link link;
    link.frame = float2x3(1, 2, 3, 4, 5, 6);
    for (uint i = 0; i < 2 + id / 8; i++) link.pairs[i] = float2(7, 8) + 2 * i;
    link.whole = int2(11, 12);
    link.position = float4(float2(id << 1 & 2, id & 2) * 2 - 1, 0.5, 1);
    return link;
}
float4 shade(Link link) : SV_Target { return float4(link.frame._m12, link.pairs[link.whole.x - 10].x, link.whole); }
