// Rule 39: a literal exponent of 2 multiplies, which shaders rely on.
//@ dxc differs: its SPIR-V calls Pow
//@ lacks: OpExtInst Pow
#include "../case.hlsli"

MAIN { put(pow(F(-3.0), 2)); put(pow(F(float2(-2, 5)), 2.0)); } //= 9.0 4.0 25.0
