// Rule 30: each thread has its own statics.
#include "../case.hlsli"

static uint total = 10;
[numthreads(4, 1, 1)]
void main(uint id : SV_GroupIndex) {
    total += id;
    GroupMemoryBarrierWithGroupSync();
    results[id] = total; //= 10 11 12 13
}
