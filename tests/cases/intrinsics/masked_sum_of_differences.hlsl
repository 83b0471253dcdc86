//@ dxc differs: its SPIR-V takes the wrong bytes for the third sum
#include "../case.hlsli"

MAIN { put(msad4(U(0x01020300u), U(uint2(0x04030201, 0x08070605)), U(uint4(0, 10, 20, 30)))); } //= 5 16 29 42
