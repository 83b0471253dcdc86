// What models 6.6 to 6.8 add.
SamplerComparisonState shadowSampler;
Texture2D<float> shadows;
RWTexture2DMS<float4> samples;
static const half ramp[4] = { 0.125, 0.25, 0.5, 2 };

[WaveOpsIncludeHelperLanes]
float4 pixel(float2 uv : TEXCOORD, nointerpolation int id : ID) : SV_Target {
    Texture2D albedo = ResourceDescriptorHeap[NonUniformResourceIndex(id)];
    SamplerState filter = SamplerDescriptorHeap[1];
    float lit = shadows.SampleCmpBias(shadowSampler, uv, 0.5, 1) * shadows.SampleCmpLevel(shadowSampler, uv, 0.5, id);
    float4 colour = albedo.Sample(filter, uv * lit) + albedo.Load(int3(uv, 0), int2(id, 1));
    samples.sample[1][uint2(uv)] = colour;
    return QuadAny(id > 2) && !IsHelperLane() ? colour * ramp[id] : WaveActiveMax(lit);
}

RWByteAddressBuffer totals;
groupshared uint64_t largest;

[WaveSize(16, 64, 32)] [numthreads(8, 8, 1)]
void compute(uint i : SV_GroupIndex) {
    InterlockedMax(largest, uint64_t(pack_u8(unpack_u8u32(i) + 1)));
    GroupMemoryBarrierWithGroupSync();
    totals.InterlockedAdd64(8 * WavePrefixCountBits(i > 3), largest);
}
