// Rule 18: literals keep their width in selects, shifts and intrinsics until they meet a type.
#include "../case.hlsli"

MAIN {
    uint u = U(3u);
    put(1 << u); put((uint)(1 << U(31u))); put(u > -1); //= 8 0x80000000 0
    put((float)(I(1) ? 1 : 0) / 2); put(F(2.0) * (I(1) ? 0.25 : 1)); //= 0.5 0.5
    put((float)max(1, 2.5)); put((float)pow(2, 3)); put((int)abs(-3)); put((float)sqrt(4)); //= 2.5 ~8.0 3 2.0
    put(u * 0.5); put(u / 2); put(-1 * u); put(~0 & u); //= 1.5 1 -3 3
    put((float)0xffffffff); put((float)-2147483648); put((uint)4294967295); //= 4294967296.0 -2147483648.0 0xffffffff
}
