// Rule 52: a wave operation sees the lanes that reach it, so equal ones are not merged.
//@ run: -fspv-target-env=vulkan1.1
#include "../case.hlsli"

[numthreads(4, 1, 1)]
void main(uint id : SV_GroupIndex) {
    uint x = id + 1, all = WaveActiveSum(x), some;
    if (id & 1) some = WaveActiveSum(x); else some = WaveActiveSum(x) + 100;
    results[id] = all; //= 10*4
    results[id + 4] = some; //= 104 6 104 6
    uint trips = 0;
    for (uint i = 0; i <= id; i++) trips += WaveActiveCountBits(true);
    results[id + 8] = trips; //= 4 7 9 10
}
