//@ dxc differs: its SPIR-V lacks these operators on matrices
#include "../case.hlsli"

MAIN {
    float2x2 m = F(float2x2(1, 2, 3, 4));
    int2x2 n = (int2x2)m;
    put((bool4)(m > 2)); put((bool4)(n != 2)); put((bool4)!(n == 1)); //= 0 0 1 1 | 1 0 1 1 | 0 1 1 1
    put((int4)(n << 1 | n & 1)); put((int4)~n); //= 3 4 7 8 | -2 -3 -4 -5
    put((float4)select(m > 2, m, -m)); //= -1.0 -2.0 3.0 4.0
}
