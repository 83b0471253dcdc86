// Four threads are one wave on every device.
//@ run: -fspv-target-env=vulkan1.1
#include "../case.hlsli"

[numthreads(4, 1, 1)]
void main(uint id : SV_GroupIndex) {
    uint x = id + 2;
    uint4 reduced = { WaveActiveSum(x), WaveActiveProduct(x), WaveActiveMin(x), WaveActiveMax(x) };
    uint3 bits = { WaveActiveBitAnd(x | 8), WaveActiveBitOr(x), WaveActiveBitXor(x * x) };
    float2 floats = WaveActiveSum(float2(x, 0.5));
    int lowest = WaveActiveMin(1 - (int)x);
    bool4 votes = { WaveActiveAnyTrue(x == 3), WaveActiveAllTrue(x == 3), WaveActiveAllEqual(x), WaveActiveAllEqual(x / 8) };
    uint4 ballot = WaveActiveBallot(x & 1);
    uint count = WaveActiveCountBits(x > 2);
    if (!WaveIsFirstLane()) return;
    put(reduced); put(bits); put(floats); put(lowest); //= 14 120 2 5 | 8 7 4 | 14.0 2.0 | -4
    put(votes); put(ballot); put(count); put(WaveGetLaneCount() >= 4); //= 1 0 0 1 | 10 0 0 0 | 3 1
}
