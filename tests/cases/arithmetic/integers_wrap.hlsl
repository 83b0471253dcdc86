// Rule 35: integers wrap.
#include "../case.hlsli"

MAIN {
    put(I(int(0x7fffffff)) + 1); put(U(0u) - 1); put(U(0x10000u) * U(0x10001u)); //= 0x80000000 0xffffffff 0x10000
    int lowest = asint(U(0x80000000u));
    put(-lowest); put(abs(lowest)); put(~lowest); //= 0x80000000 0x80000000 0x7fffffff
    put(I(6) & I(3)); put(I(6) | I(3)); put(I(6) ^ I(3)); //= 2 7 5
}
