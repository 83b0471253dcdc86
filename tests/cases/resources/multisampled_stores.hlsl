//@ dxc differs: its SPIR-V is invalid
//@ run: -T cs_6_7
//@ has: OpImageWrite ImageOperands(SAMPLE)
RWTexture2DMS<float4> image;

[numthreads(1, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
    image.sample[id.z][id.xy] += image[id.xy];
}
