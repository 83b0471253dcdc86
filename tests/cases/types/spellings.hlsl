#include "../case.hlsli"

typedef vector<float, 3> Triple;
typedef int Row[3];
using Square = matrix<int, 2, 2>;
MAIN {
    Triple t = F(float3(1, 2, 3));
    Row rows[2] = { 1, 2, 3, 4, 5, 6 };
    Square s = Square(1, 2, 3, I(4));
    vector v = t.xyzz;
    matrix m = 2;
    unsigned int u = U(5u);
    dword d = u;
    uint32_t2 sized = uint32_t2(d, 1);
    snorm float n = 0.5;
    put(v); put(rows[I(1)][0]); put(s._22); put(m[3].w); put(sized); put(n); //= 1.0 2.0 3.0 3.0 | 4 4 2.0 | 5 1 | 0.5
    put((uint)sizeof(Square)); put((uint)sizeof(t)); put(int(t.y)); put('A' + I(0)); //= 16 12 2 65
}
