// Rule 55: Append emits every output, and RestartStrip ends the primitive.
//@ run: -T gs_6_0
//@ has: OpExecutionMode Triangles
//@ has: OpExecutionMode OutputLineStrip
//@ has: OpExecutionMode OutputVertices=5
//@ in Position: 1.0*4 2.0*4 3.0*4
//@ in location0: 10*4 20*4 30*4
//@ out Position: 1.0*4 2.0*4 | 2.0*4 3.0*4 | 3.0*4 1.0*4
//@ out location0: 10 20 | 20 30 | 31 11
struct Vertex { float4 position : SV_Position; int tag : TAG; };
void emit(Vertex v, int extra, inout LineStream<Vertex> stream) { v.tag += extra; stream.Append(v); }
[maxvertexcount(5)]
void main(triangle Vertex corners[3], inout LineStream<Vertex> stream) {
    for (int i = 0; i < 3; i++) stream.Append(corners[i]);
    stream.RestartStrip();
    emit(corners[2], 1, stream);
    emit(corners[0], 1, stream);
}
