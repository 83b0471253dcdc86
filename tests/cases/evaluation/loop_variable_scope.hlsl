// Rule 29: before HLSL 2021 a for variable outlives its loop.
//@ run: -HV 2018
//@ out u0: 3
//@ run: -HV 2021
//@ out u0: 7
#include "../case.hlsli"

MAIN {
    int i = 7;
    for (int i = 0; i < I(3); i++) {}
    put(i);
}
