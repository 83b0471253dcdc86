// Rule 65: a load is repeated after a barrier, an atomic or a store that may alias.
//@ in u1: 1 2 3
#include "../case.hlsli"

RWStructuredBuffer<uint> cells : register(u1);
groupshared uint ring[4];
[numthreads(4, 1, 1)]
void main(uint id : SV_GroupIndex) {
    ring[id] = id;
    GroupMemoryBarrierWithGroupSync();
    uint before = ring[(id + 1) % 4];
    GroupMemoryBarrierWithGroupSync();
    ring[id] = before * 10;
    GroupMemoryBarrierWithGroupSync();
    results[id] = before + ring[(id + 1) % 4]; //= 21 32 3 10
    if (id != 0) return;
    cursor = 4;
    put(cells[0]); cells[I(0)] = 7; put(cells[0]); //= 1 7
    put(cells[1]); InterlockedAdd(cells[I(1)], 5); put(cells[1]); //= 2 7
    for (int i = 0; i < I(2); i++) { put(cells[2]); cells[2] += 1; } //= 3 4
}
