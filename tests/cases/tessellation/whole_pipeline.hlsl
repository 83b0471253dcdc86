// Rule 53: the hull and domain shaders agree on the locations of control points and patch constants.
//@ run: -T ps_6_0 -E shade
//@ with: -T vs_6_0 -E feed
//@ with: -T hs_6_0 -E hull
//@ with: -T ds_6_0 -E place
//@ out target0: ~0.25 ~0.25 ~33.0 ~5.0 | ~0.75 ~0.25 ~33.0 ~5.0 | ~0.25 ~0.75 ~33.0 ~5.0 | ~0.75 ~0.75 ~33.0 ~5.0
struct Point { float weight : M; float2 extra : A; };
struct Constants { float total : Z; float edges[4] : SV_TessFactor; float inside[2] : SV_InsideTessFactor; float3 more : B; };
struct Link { float4 position : SV_Position; float4 value : VALUE; };
Point feed(uint id : SV_VertexID) { Point p = { id + 10, id, 5 }; return p; }
Constants constants(InputPatch<Point, 3> input) {
    Constants c = { input[0].weight + input[1].weight + input[2].weight, 2, 2, 2, 2, 2, 2, 0, 0, 3 };
    return c;
}
[domain("quad")] [partitioning("fractional_even")] [outputtopology("triangle_ccw")]
[outputcontrolpoints(3)] [patchconstantfunc("constants")] [maxtessfactor(16)]
Point hull(InputPatch<Point, 3> input, uint id : SV_OutputControlPointID) { return input[id]; }
[domain("quad")]
Link place(Constants c, float2 uv : SV_DomainLocation, const OutputPatch<Point, 3> patch) {
    Link link = { uv * 2 - 1, 0.5, 1, uv, c.total, patch[2].extra.x + c.more.z };
    return link;
}
float4 shade(Link link) : SV_Target { return link.value; }
