// Rule 54: a float2 location is cut from three lanes, and isolines use two outer factors.
//@ run: -T ds_6_0
//@ has: OpExecutionMode Isolines
//@ has: OpVariable Input float3 BuiltIn=TessCoord
//@ in TessLevelOuter: 1.0 1.0 7.0 7.0
//@ in location0: 10.0*4 20.0*4
//@ out Position: 10.0 0.0 1.0 1.0 | 20.0 0.0 1.0 1.0
struct Point { float x : A; };
struct Constants { float edges[2] : SV_TessFactor; };
[domain("isoline")]
float4 main(Constants c, float2 uv : SV_DomainLocation, const OutputPatch<Point, 2> patch) : SV_Position {
    return float4(lerp(patch[0].x, patch[1].x, uv.x), uv.y, c.edges[0], c.edges[1]);
}
