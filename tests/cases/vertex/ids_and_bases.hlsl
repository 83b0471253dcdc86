// Rule 48: in Vulkan the ids include the draw's base, unless a flag subtracts it.
//@ draw: 2 2 3 10
//@ run: -T vs_6_0
//@ out location0: 3 10 | 4 10 | 3 11 | 4 11
//@ run: -T vs_6_0 -fvk-support-nonzero-base-instance
//@ out location0: 3 0 | 4 0 | 3 1 | 4 1
//@ run: -T vs_6_0 -fvk-support-nonzero-base-instance -fvk-support-nonzero-base-vertex
//@ dxc differs: the vertex flag is newer than DXC 1.8
//@ out location0: 0 0 | 1 0 | 0 1 | 1 1
uint2 main(uint vertex : SV_VertexID, uint instance : SV_InstanceID) : IDS { return uint2(vertex, instance); }
