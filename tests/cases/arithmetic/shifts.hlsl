// Rule 34: counts are masked, and `>>` is arithmetic for signed types.
#include "../case.hlsli"

MAIN {
    put(U(1u) << U(33u)); put(U(8u) >> U(34u)); put(I(1) << I(-1)); //= 2 2 0x80000000
    put(I(-16) >> I(2)); put(U(0x80000000u) >> U(31u)); put(I(-16) >> U(2u)); //= -4 1 -4
    put(U(uint2(1, 1)) << U(uint2(32, 4))); put(U(3u) << 33u); //= 1 16 | 6
}
