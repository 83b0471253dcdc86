//@ in u1: 0..24
//@ out u1: 0..12 | 12 50 14 15 | 17 16 18 119 | 20 21 23 23
#include "../case.hlsli"

struct Item { int4 head; int4 rows[2]; };
RWStructuredBuffer<Item> items : register(u1);
void raise(inout int x) { x += 100; }
MAIN {
    int at = I(1);
    items[at].head[at] = 50;
    items[at].rows[0].xy = items[at].rows[0].yx;
    raise(items[at].rows[I(0)].w);
    put(items[at].rows[at].z++); //= 22
    put(items.Load(0).rows[at].wx); //= 11 8
}
