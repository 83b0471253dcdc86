// A copy of a cbuffer or constant array can be changed without changing its source.
//@ in b0: 0..12
#include "../case.hlsli"

cbuffer Values : register(b0) { int4 rows[3]; };
static const int table[3] = { 5, 6, 7 };
int pick(int4 list[3], int i) { return list[i].y; }
MAIN {
    int4 copy[3] = rows;
    put(copy[I(2)].x); //= 8
    if (I(1)) copy[I(2)].x = 99;
    put(copy[I(2)].x); put(rows[I(2)].x); put(pick(rows, I(1))); //= 99 8 5
    int mine[3] = table;
    for (int i = 0; i < I(2); i++) { put(mine[I(1)]); mine[1] = 0; } //= 6 0
    put(table[I(1)]); //= 6
}
