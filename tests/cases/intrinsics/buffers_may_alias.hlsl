// Rule 65: two buffers may be one piece of memory.
//@ in u1: 1
#include "../case.hlsli"

RWStructuredBuffer<uint> one : register(u1);
[[vk::binding(201)]] RWStructuredBuffer<uint> other;
MAIN { put(one[0]); other[0] = 2; DeviceMemoryBarrier(); put(one[0]); } //= 1 2
