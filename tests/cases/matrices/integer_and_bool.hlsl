// Rule 5: matrices that have no SPIR-V matrix type.
#include "../case.hlsli"

MAIN {
    int2x3 m = I(int2x3(1, 2, 3, 4, 5, -6));
    put(mul(m, I(int3(1, 10, 100)))); //= 321 -546
    put(mul(I(int2(1, 10)), m)); //= 41 52 -57
    put((int4)mul(m, transpose(m))); //= 14 -4 -4 77
    put((m * m - 1)[1]); //= 15 24 35
    put(((float2x3)m)[1]); //= 4.0 5.0 -6.0
    bool2x3 big = { m[0] > 2, m[1] > 2 };
    put(big[0]); put(big[I(1)]); //= 0 0 1 1 1 0
    put(any(big)); put(all(big)); //= 1 0
    put(((int2x3)big)[1]); //= 1 1 0
    m[I(1)][I(2)]++;
    put(m._m12); //= -5
}
