// Rule 65: each atomic returns the old value; min and max take their sign from the destination.
//@ in u1: 10 10
//@ out u1: -3 10
#include "../case.hlsli"

struct Pair { int withSign; uint without; };
RWStructuredBuffer<Pair> pairs : register(u1);
groupshared uint cell;
MAIN {
    uint old;
    cell = U(12u);
    InterlockedAdd(cell, 3, old); put(old); //= 12
    InterlockedAnd(cell, 6, old); put(old); //= 15
    InterlockedOr(cell, 9, old); put(old); //= 6
    InterlockedXor(cell, 5, old); put(old); //= 15
    InterlockedMax(cell, 20, old); put(old); //= 10
    InterlockedExchange(cell, 7, old); put(old); //= 20
    InterlockedCompareExchange(cell, 8, 1, old); put(old); //= 7
    InterlockedCompareExchange(cell, 7, 2, old); put(old); //= 7
    InterlockedCompareStore(cell, 2, 30); put(cell); //= 30
    InterlockedMin(pairs[0].withSign, I(-3));
    InterlockedMin(pairs[0].without, U(0xfffffffdu));
}
