// Rule 37: `!=` is true on NaN.
//@ dxc differs: it emits the ordered form
//@ lacks: OpFOrdNotEqual
#include "../case.hlsli"

MAIN {
    float nan = asfloat(U(0x7fc00000u));
    put(nan != F(1.0)); put((bool)nan); //= 1 1
}
