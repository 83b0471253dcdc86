// Rule 42: precise reaches into the functions that feed a value.
//@ dxc differs: its SPIR-V stops at calls
//@ has: OpFMul NoContraction
//@ in b0: 3.0 4.0
#include "../case.hlsli"

cbuffer Values : register(b0) { float a, b; };
float scaled(float x, float by) { return x * by; }
MAIN {
    precise float sum = scaled(a, b) + a;
    put(sum); //= 15.0
}
