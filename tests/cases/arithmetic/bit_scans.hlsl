// Rule 40: bits count from 0, none gives -1, and a negative number's highest zero is found.
#include "../case.hlsli"

MAIN {
    put(firstbithigh(U(uint4(0, 1, 0x50, 0x80000000)))); //= -1 0 6 31
    put(firstbithigh(I(int4(0, -1, -0x50, 0x50)))); //= -1 -1 6 6
    put(firstbitlow(U(uint3(0, 1, 0x50)))); //= -1 0 4
    put(countbits(U(uint2(0xf0f, 0xffffffff)))); put(reversebits(U(6u))); //= 8 32 0x60000000
}
