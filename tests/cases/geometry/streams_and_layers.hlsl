// Rule 55: each stream has its own outputs.
//@ run: -T gs_6_0
//@ has: OpEmitStreamVertex
//@ has: OpEndStreamPrimitive
//@ dxc differs: its SPIR-V puts every vertex on stream 0
//@ has: OpVariable Output Stream=1
//@ has: OpVariable Output BuiltIn=Layer
struct First { float4 position : SV_Position; uint layer : SV_RenderTargetArrayIndex; };
struct Second { float size : SIZE; };
[maxvertexcount(2)]
void main(point float4 position[1] : SV_Position, inout PointStream<First> first, inout PointStream<Second> second) {
    First a = { position[0], 2 };
    Second b = { position[0].w };
    first.Append(a);
    second.Append(b);
    second.RestartStrip();
}
