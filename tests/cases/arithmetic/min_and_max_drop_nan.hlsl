// Rule 36: min and max return the operand that is not NaN.
//@ has: OpExtInst NMin
//@ has: OpExtInst NMax
#include "../case.hlsli"

MAIN {
    float nan = asfloat(U(0x7fc00000u));
    put(min(nan, F(2.0))); put(min(F(2.0), nan)); put(max(nan, F(2.0))); put(max(F(2.0), nan)); //= 2.0*4
}
