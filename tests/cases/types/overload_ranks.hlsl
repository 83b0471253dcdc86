// Rule 22: exact, splat, promotion, conversion, truncation.
#include "../case.hlsli"

int exact(int x) { return 1; }
int exact(uint x) { return 2; }
int exact(float x) { return 3; }
int splatOrConvert(int3 x) { return 1; }
int splatOrConvert(float x) { return 2; }
int promoteOrConvert(float x) { return 1; }
int promoteOrConvert(int x) { return 2; }
int convertOrTruncate(int4 x) { return 1; }
int convertOrTruncate(float2 x) { return 2; }
int arity(int x) { return 1; }
int arity(int x, int y, int z = 10) { return y + z; }
MAIN {
    put(exact(I(1))); put(exact(U(1u))); put(exact(F(1.0))); //= 1 2 3
    put(splatOrConvert(I(1))); //= 1
    put(promoteOrConvert((half)F(1.0))); //= 1
    put(convertOrTruncate(F(float4(1, 2, 3, 4)))); //= 1
    put(arity(0)); put(arity(0, 2)); put(arity(0, 2, 3)); //= 1 12 5
    put(fmod(I(7), 2)); put(sqrt(I(16))); put(max(I(1), F(2.5))); //= 1.0 4.0 2.5
    put(abs(I(-3))); put(min(I(-1), U(3u))); //= 3 3
}
