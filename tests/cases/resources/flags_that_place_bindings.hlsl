//@ run: -auto-binding-space 3
//@ has: OpVariable automatic DescriptorSet=3 Binding=1
//@ run: -fvk-t-shift 5 0 -fvk-auto-shift-bindings
//@ has: OpVariable automatic DescriptorSet=0 Binding=5
//@ run: -fspv-preserve-bindings
//@ has: OpVariable unused Binding=7
//@ run: -DPLACED=:register(t2) -fvk-bind-register t2 0 9 4 -fvk-bind-register u0 0 1 1 -fvk-bind-register t7 0 2 1
//@ has: OpVariable automatic DescriptorSet=4 Binding=9
//@ run: -fspv-entrypoint-name=start
//@ has: OpEntryPoint GLCompute start
#ifndef PLACED
#define PLACED
#endif
RWBuffer<uint> target : register(u0);
Buffer<uint> automatic PLACED;
Buffer<uint> unused : register(t7);
[numthreads(1, 1, 1)] void main() { target[0] = automatic[0]; }
