// Rules 47 and 49: both apply to each vertex that is emitted.
//@ run: -T gs_6_0 -fvk-invert-y
//@ in Position: 1.0 2.0 3.0 4.0 | 5.0 6.0 7.0 8.0
//@ in ClipDistance: 1.0 2.0 | 3.0 4.0
//@ out Position: 5.0 -6.0 7.0 8.0 | 1.0 -2.0 3.0 4.0
//@ out ClipDistance: 3.0 4.0 | 1.0 2.0
struct Vertex { float4 position : SV_Position; float2 planes : SV_ClipDistance; };
[maxvertexcount(2)]
void main(line Vertex ends[2], inout PointStream<Vertex> stream) {
    stream.Append(ends[1]);
    stream.Append(ends[0]);
}
