//@ run: -T ps_6_1 -fspv-target-env=vulkan1.1
//@ has: OpVariable Input BuiltIn=BaryCoordKHR
//@ has: OpVariable Input float4[3] PerVertexKHR
float4 main(float3 weights : SV_Barycentrics, nointerpolation float4 colour : COLOR) : SV_Target {
    return GetAttributeAtVertex(colour, 0) * weights.x + GetAttributeAtVertex(colour, 2) * weights.z;
}
