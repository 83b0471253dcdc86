//@ dispatch: 2
//@ in u1: 0 0 0
//@ out u1: 120 15 0xffff
//@ size u2: 2 1
//@ in u2: 0 0
//@ out u2: 8 8
//@ size u3: 4
//@ in u3: 0 0 0 0
//@ out u3: 0 16 0 0
#include "../case.hlsli"

RWByteAddressBuffer bytes : register(u1);
RWTexture2D<uint> image : register(u2);
RWBuffer<int> typed : register(u3);
groupshared uint total;
[numthreads(8, 1, 1)]
void main(uint id : SV_DispatchThreadID, uint lane : SV_GroupIndex, uint group : SV_GroupID) {
    if (lane == 0) total = 0;
    GroupMemoryBarrierWithGroupSync();
    InterlockedAdd(total, id);
    bytes.InterlockedAdd(0, id);
    bytes.InterlockedMax(4, id);
    bytes.InterlockedOr(8, 1u << id);
    InterlockedAdd(image[uint2(id & 1, 0)], 1);
    InterlockedAdd(typed[1], 1);
    GroupMemoryBarrierWithGroupSync();
    if (lane == 0) results[group] = total; //= 28 92
}
