// Rule 15: a bool is 32 bits; any non-zero word is true, and true is stored as 1.
//@ in b0: 256 0 -1 2
//@ in t0: 0 7
//@ out u1: 1 0 1 1
#include "../case.hlsli"

cbuffer Flags : register(b0) { bool one; bool3 three; };
StructuredBuffer<bool> source : register(t0);
RWStructuredBuffer<bool4> target : register(u1);
groupshared bool kept[2];
MAIN {
    put((int)one); put(three * 5); //= 1 | 0 5 5
    put(one == three.y); put((float)source[1]); //= 1 1.0
    target[0] = bool4(one, three);
    kept[I(1)] = I(9);
    put(kept[I(1)] + 1); //= 2
}
