// A copy of buffer or shared memory keeps its value when the memory changes.
//@ in u1: 1 2 3 4
#include "../case.hlsli"

struct Item { int list[2]; };
RWStructuredBuffer<Item> items : register(u1);
groupshared Item common;
int afterChange(Item item) { items[0].list[1] = 50; return item.list[I(1)]; }
MAIN {
    Item copy = items[0];
    items[0].list[0] = 9;
    put(copy.list[I(0)]); //= 1
    common = items[1];
    Item other = common;
    common.list[I(1)] = 0;
    put(other.list[I(1)]); //= 4
    put(afterChange(items[0])); //= 2
}
