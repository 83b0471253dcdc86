//@ in t0: 9 | 1.5 2.5 | 3 4 | 5.0L
//@ out u1: 1.5 2.5 3 40
#include "../case.hlsli"

struct Item { float2 position; int ids[2]; };
ByteAddressBuffer source : register(t0);
RWByteAddressBuffer target : register(u1);
MAIN {
    Item item = source.Load<Item>(U(4u));
    put(item.position); put(source.Load<int2>(U(12u))); put(source.Load<bool>(U(0u))); //= 1.5 2.5 3 4 1
    item.ids[I(1)] *= 10;
    target.Store(U(0u), item);
}
