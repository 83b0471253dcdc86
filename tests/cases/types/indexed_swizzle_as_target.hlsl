// Rule 24: an index into a swizzle selects a lane of the variable.
//@ dxc differs: its SPIR-V drops the store
#include "../case.hlsli"

MAIN {
    int4 v = I(int4(1, 2, 3, 4));
    v.wx[1] = 7;
    put(v); //= 7 2 3 4
}
