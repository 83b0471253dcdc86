// Rule 5: orientation holds for integer matrices in buffers too.
//@ in b0: 0..20
//@ dxc differs: it refuses column-major integer matrices in buffers
#include "../case.hlsli"

cbuffer Matrices : register(b0) { int2x3 columns; row_major int2x3 rows; };
MAIN {
    put(columns[1]); //= 1 5 9
    put(rows[1]); //= 16 17 18
    put(columns[I(0)][I(2)]); //= 8
}
