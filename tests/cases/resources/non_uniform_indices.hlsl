// Rule 64: the decoration reaches the access chain, the load and the sampled image.
//@ run: -fspv-target-env=vulkan1.2
//@ needs: VK_EXT_descriptor_indexing
//@ has: OpAccessChain NonUniform
//@ has: OpLoad image NonUniform
//@ has: OpSampledImage NonUniform
//@ has: OpCapability SampledImageArrayNonUniformIndexing
//@ has: OpVariable image[]
//@ size t0[0]: 1 1
//@ size t0[1]: 1 1
//@ in t0[0]: 1.0
//@ in t0[1]: 2.0
#include "../case.hlsli"

Texture2D<float> images[] : register(t0);
SamplerState repeat : register(s0);
[numthreads(4, 1, 1)]
void main(uint id : SV_GroupIndex) {
    results[id] = asuint(images[NonUniformResourceIndex(id & 1)].SampleLevel(repeat, 0.5, 0)); //= 1.0 2.0 1.0 2.0
}
