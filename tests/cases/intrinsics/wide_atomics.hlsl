//@ run: -T cs_6_6 -fspv-target-env=vulkan1.2
//@ in u1: 0xffffffffL
//@ out u1: 0x100000001L
#include "../case.hlsli"

RWStructuredBuffer<uint64_t> wide : register(u1);
MAIN {
    uint64_t old;
    InterlockedAdd(wide[0], (uint64_t)U(2u), old);
    put((uint)old); //= 0xffffffff
}
