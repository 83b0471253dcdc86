// Rule 33: `%` and fmod take the sign of the dividend; frac is x - floor(x).
//@ has: OpSRem
//@ lacks: OpSMod
//@ lacks: OpFMod
#include "../case.hlsli"

MAIN {
    put(I(int4(7, -7, 7, -7)) % I(int4(3, 3, -3, -3))); //= 1 -1 1 -1
    put(I(-7) / I(2)); put(I(-7) / 4); put(I(-7) % 4); //= -3 -1 -3
    put(U(0xfffffff9u) % 4); put(U(0xfffffff9u) / 4); //= 1 0x3ffffffe
    put(F(float2(5.5, -5.5)) % F(2.0)); //= 1.5 -1.5
    put(fmod(F(float2(-5.5, 5.5)), F(float2(2, -2)))); //= -1.5 1.5
    put(frac(F(float2(-0.25, 1.25)))); //= 0.75 0.25
}
