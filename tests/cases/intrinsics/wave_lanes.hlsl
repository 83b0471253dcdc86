//@ run: -fspv-target-env=vulkan1.1
#include "../case.hlsli"

[numthreads(4, 1, 1)]
void main(uint id : SV_GroupIndex) {
    uint x = id + 2;
    results[id] = WaveGetLaneIndex(); //= 0 1 2 3
    results[id + 4] = WavePrefixSum(x); //= 0 2 5 9
    results[id + 8] = WavePrefixProduct(x); //= 1 2 6 24
    results[id + 12] = WavePrefixCountBits(x & 1); //= 0 0 1 1
    results[id + 16] = WaveReadLaneFirst(x) + WaveReadLaneAt(x, 3 - id); //= 7 6 5 4
    results[id + 20] = QuadReadAcrossX(x); //= 3 2 5 4
    results[id + 24] = QuadReadAcrossY(x); //= 4 5 2 3
    results[id + 28] = QuadReadAcrossDiagonal(x); //= 5 4 3 2
    results[id + 32] = QuadReadLaneAt(x, 2); //= 4*4
}
