//@ run: -T gs_6_0
//@ draw: 8
//@ has: OpExecutionMode InputLinesAdjacency
//@ has: OpExecutionMode Invocations=2
//@ in location0: 0..32
//@ out location0: 0 0 | 12 0 | 16 1 | 28 1
struct Output { uint2 value : VALUE; };
[instance(2)] [maxvertexcount(1)]
void main(lineadj uint values[4] : VALUE, uint copy : SV_GSInstanceID, uint primitive : SV_PrimitiveID,
          inout PointStream<Output> stream) {
    Output output = { values[copy * 3], primitive };
    stream.Append(output);
}
