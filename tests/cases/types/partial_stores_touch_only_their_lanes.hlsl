// Rule 24: threads that write different lanes of one vector do not race.
//@ out u1: 10 11 12 13 | 21 20 23 22
#include "../case.hlsli"

RWStructuredBuffer<uint4> vectors : register(u1);
groupshared uint4 common;
[numthreads(4, 1, 1)]
void main(uint id : SV_GroupIndex) {
    common[id] = id + 1;
    vectors[0][id] = id + 10;
    if (id == 0) vectors[1].yx = uint2(20, 21);
    if (id == 1) vectors[1].wz = uint2(22, 23);
    GroupMemoryBarrierWithGroupSync();
    results[id] = common[3 - id]; //= 4 3 2 1
}
