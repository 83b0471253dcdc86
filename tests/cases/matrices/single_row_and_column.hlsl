// Rule 4: 1xN and Nx1 matrices index and convert as matrices.
#include "../case.hlsli"

MAIN {
    float1x3 row = F(float1x3(1, 2, 3));
    float3x1 column = F(float3x1(4, 5, 6));
    float1x1 single = F(7.0);
    put(row[0]); //= 1.0 2.0 3.0
    put(column[I(2)][0]); //= 6.0
    put(row._m02 + column._m10 + single._11); //= 15.0
    put((float3)column); //= 4.0 5.0 6.0
    column[1] = 9;
    row[0][I(1)] = 8;
    put((float3)column + (float3)row); //= 5.0 17.0 9.0
}
