#include "../case.hlsli"

struct Cell { int3 v; int list[2]; };
static const int table[5] = { 2, 3, 5, 7, 11 };
static Cell global[2];
void fill(inout int list[2], int x) { list[I(1)] = x; }
MAIN {
    Cell cells[3] = (Cell[3])0;
    for (int i = 0; i < I(3); i++) {
        cells[i].v[2 - i] = table[i + 2];
        fill(cells[i].list, i + 20);
    }
    put(cells[0].v); put(cells[I(2)].v); put(cells[I(1)].list[1]); //= 0 0 5 | 11 0 0 | 21
    Cell before = cells[I(1)];
    cells[I(1)] = cells[I(2)];
    put(before.v.y); put(cells[1].list[I(1)]); //= 7 22
    global[I(1)] = before;
    global[1].list[I(0)]--;
    put(global[I(1)].list[0]); put(global[0].v.x); //= -1 0
    int order[4] = { 2, 0, 3, 1 };
    order[order[I(0)]] = order[order[I(3)]];
    put(int4(order[0], order[1], order[2], order[3])); //= 2 0 0 1
}
