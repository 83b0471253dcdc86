// Rule 58: explicit bindings, then registers with their shifts, then the lowest free numbers.
//@ run: -fvk-t-shift 10 2
//@ has: OpVariable automatic DescriptorSet=0 Binding=2
//@ has: OpVariable explicitly DescriptorSet=0 Binding=1
//@ has: OpVariable elsewhere DescriptorSet=3 Binding=7
//@ has: OpVariable shifted DescriptorSet=2 Binding=14
//@ has: OpVariable unshifted DescriptorSet=2 Binding=5
//@ has: OpVariable spaceOnly DescriptorSet=2 Binding=0
#include "../case.hlsli"

Buffer<uint> automatic;
[[vk::binding(1)]] Buffer<uint> explicitly : register(t9);
[[vk::binding(7, 3)]] Buffer<uint> elsewhere;
Buffer<uint> shifted : register(t4, space2);
RWBuffer<uint> unshifted : register(u5, space2);
Buffer<uint> spaceOnly : register(space2);
MAIN { put(automatic[0] + explicitly[0] + elsewhere[0] + shifted[0] + unshifted[0] + spaceOnly[0]); }
