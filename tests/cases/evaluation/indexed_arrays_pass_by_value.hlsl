#include "../case.hlsli"

static int shared_table[6];

int read(int table[6], int at) { return table[at]; }
int spoil(int table[6], int at) { table[at] = 0; return table[at + 1]; }
int clear(int table[6], inout int other[6], int at) { other[at] = 0; return table[at]; }
int clear_static(int table[6], int at) { shared_table[at] = 0; return table[at]; }

MAIN {
    int table[6], at = I(2);
    for (int i = 0; i < I(6); i++) shared_table[i] = table[i] = 10 + i;
    put(read(table, at)); //= 12
    put(spoil(table, at) + table[at]); //= 25
    put(clear_static(shared_table, at)); //= 12
    put(clear(table, table, at)); //= 12
    put(read(table, at)); //= 0
}
