//@ dxc differs: its SPIR-V has no local arrays of buffers
//@ in t0: 1
//@ in t1: 20
#include "../case.hlsli"

StructuredBuffer<int> ones : register(t0);
StructuredBuffer<int> tens : register(t1);
MAIN {
    StructuredBuffer<int> list[2] = { ones, tens };
    int sum = 0;
    [unroll] for (int i = 0; i < 2; i++) sum = sum * 100 + list[i][I(0)];
    put(sum); //= 120
}
