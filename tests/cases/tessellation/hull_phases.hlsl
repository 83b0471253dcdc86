// Rules 53 and 54: control points first, then the patch constants, which may read them all.
//@ run: -T hs_6_0
//@ has: OpControlBarrier
//@ has: OpExecutionMode OutputVertices=2
//@ has: OpExecutionMode SpacingEqual
//@ has: OpExecutionMode VertexOrderCw
//@ has: OpVariable Output float[4] BuiltIn=TessLevelOuter Patch
//@ has: OpVariable Output float[2] BuiltIn=TessLevelInner Patch
//@ has: OpVariable Output Location=1 Patch
//@ in location0: 1.0*4 2.0*4 3.0*4
//@ out location0: 13.0 23.0
//@ out location1: 37.0 _
//@ out TessLevelOuter: 1.0 2.0 3.0 _ | _*4
//@ out TessLevelInner: 4.0 _ | _*2
struct Point { float x : A; };
struct Constants { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; float sum : B; };
Constants constants(InputPatch<Point, 3> input, const OutputPatch<Point, 2> output) {
    Constants c = { input[0].x, input[1].x, input[2].x, 4, output[0].x + output[1].x + input[0].x };
    return c;
}
[domain("tri")] [partitioning("integer")] [outputtopology("triangle_cw")]
[outputcontrolpoints(2)] [patchconstantfunc("constants")]
Point main(InputPatch<Point, 3> input, uint id : SV_OutputControlPointID) {
    Point output = { input[id].x * 10 + input[2].x };
    return output;
}
