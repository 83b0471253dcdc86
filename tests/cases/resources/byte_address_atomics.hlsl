//@ in u1: 5 -5 7 1.5
//@ out u1: 9 -5 8 1.5
#include "../case.hlsli"

RWByteAddressBuffer bytes : register(u1);
MAIN {
    uint old;
    bytes.InterlockedExchange(U(0u), 9, old); put(old); //= 5
    bytes.InterlockedMax(U(4u), 3u, old); put(old); //= -5
    bytes.InterlockedCompareExchange(8, 7, 8, old); put(old); //= 7
    bytes.InterlockedCompareStore(12, 0, 1);
}
