// Rule 53: a control point that returns early still reaches the barrier and the patch constants.
//@ run: -T hs_6_0
//@ draw: 4
//@ in location0: 1.0*4 2.0*4 | 3.0*4 4.0*4
//@ out location0: -1.0 2.0 | -3.0 4.0
//@ out TessLevelOuter: 1.0 1.0 _ _ | _*4 | 2.0 1.0 _ _ | _*4
struct Point { float x : A; };
void constants(const OutputPatch<Point, 2> points, uint patch : SV_PrimitiveID, out float edges[2] : SV_TessFactor) {
    edges[0] = patch + 1;
    edges[1] = points[0].x + points[1].x;
}
[domain("isoline")] [partitioning("integer")] [outputtopology("line")]
[outputcontrolpoints(2)] [patchconstantfunc("constants")]
Point main(InputPatch<Point, 2> input, uint id : SV_OutputControlPointID) {
    Point p = input[id];
    if (id == 1) return p;
    p.x = -p.x;
    return p;
}
