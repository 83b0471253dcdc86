// Rule 49: the distances join one array each, ordered by index.
//@ run: -T vs_6_0
//@ in location0: 1.0 2.0 3.0 4.0
//@ has: OpVariable Output float[3] BuiltIn=ClipDistance
//@ has: OpVariable Output float[2] BuiltIn=CullDistance
//@ out ClipDistance: 3.0 1.0 2.0
struct Output {
    float4 position : SV_Position;
    float2 second : SV_ClipDistance1;
    float2 cull : SV_CullDistance;
    float first : SV_ClipDistance0;
};
Output main(float4 v : POSITION) { Output output = { v, v.xy, v.ww, v.z }; return output; }
