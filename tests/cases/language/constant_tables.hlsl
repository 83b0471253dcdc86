#include "../case.hlsli"

struct Entry { int key; float2 value; };
static const Entry entries[] = { { 1, { 2, 3 } }, { 4, { 5, 6 } }, { 7, { 8, 9 } } };
static const float2x2 turns[2] = { float2x2(1, 2, 3, 4), float2x2(5, 6, 7, 8) };
static const bool flags[3] = { true, false, true };
static const int grid[2][3] = { { 1, 2, 3 }, { 4, 5, 6 } };
MAIN {
    Entry entry = entries[I(1)];
    put(entry.key); put(entry.value); put(entries[I(2)].value[I(1)]); //= 4 5.0 6.0 9.0
    put(turns[I(1)][I(1)]); put(mul(turns[I(0)], float2(1, 1))); //= 7.0 8.0 3.0 7.0
    put(flags[I(1)]); put(grid[I(1)][I(0)]); put(grid[0][I(2)]); //= 0 4 3
    put(float3(1, 2, 3)[I(1)]); //= 2.0
}
