// Rule 4: a column times a row is a matrix, and a row times a column one number.
//@ dxc differs: its SPIR-V takes both as vectors
#include "../case.hlsli"

MAIN {
    float1x3 row = F(float1x3(1, 2, 3));
    float3x1 column = F(float3x1(4, 5, 6));
    put(mul(row, column)._m00); //= 32.0
    put(mul(column, row)[1]); //= 5.0 10.0 15.0
    put(transpose(row)._m20); //= 3.0
}
