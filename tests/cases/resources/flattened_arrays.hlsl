// Each element is a variable with its own binding, and a variable index chooses between them.
//@ run: -fspv-flatten-resource-arrays
//@ has: OpVariable sources[2] Binding=102
//@ in t0: 5 6
//@ in t1: 50 60
//@ in t2: 500 600
#include "../case.hlsli"

StructuredBuffer<uint> sources[3] : register(t0);
MAIN {
    put(sources[1][0]); //= 50
    [loop] for (uint i = U(0u); i < 3; i++) put(sources[2 - i][0] + sources[2 - i][1]); //= 1100 110 11
}
