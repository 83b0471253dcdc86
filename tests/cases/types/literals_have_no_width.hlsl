// Rule 18: unsuffixed literals fold at 64 bits and adopt the other operand's type.
#include "../case.hlsli"

MAIN {
    put((float)(16777217.0 - 16777216.0)); //= 1.0
    put((float)(1 / 2)); put((float)(1 / 2.0)); //= 0.0 0.5
    put((int)((1 << 40) >> 38)); //= 4
    put((int)(4000000000 / 1000)); //= 4000000
    put(F(3.0) * 0.5); put(I(3) * 0.5); //= 1.5 1.5
    put(U(1u) - 2); //= 0xffffffff
    put((uint)0x10 + 010 + 1u); //= 25
    put(1e2f + .5f + 2.f + 1.5e-1f); //= 102.65
}
