// Rule 18: in HLSL 202x a literal has the first of C's types that holds it.
//@ run: -T cs_6_0 -HV 202x
#include "../case.hlsli"

MAIN {
    put(16777217.0 - 16777216.0); //= 0.0
    put(uint4(sizeof(1), sizeof(2147483648), sizeof(0x80000000), sizeof(1l))); //= 4 8 4 8
    put(0x80000000 > -1); //= 0
    put(__HLSL_VERSION); //= 2029
}
