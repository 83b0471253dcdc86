//@ run: -T cs_6_6 -fspv-target-env=vulkan1.2 -fvk-bind-resource-heap 0 1
//@ dxc differs: DXC 1.8 has no heaps for SPIR-V
//@ needs: VK_EXT_descriptor_indexing
//@ has: OpVariable DescriptorSet=1 Binding=0
//@ in 1.0[2]: 5 6
#include "../case.hlsli"

MAIN {
    StructuredBuffer<int> buffer = ResourceDescriptorHeap[I(2)];
    put(buffer[1]); //= 6
}
