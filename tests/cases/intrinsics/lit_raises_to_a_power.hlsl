//@ dxc differs: its SPIR-V multiplies by the exponent
#include "../case.hlsli"

MAIN { put(lit(F(0.5), F(0.5), F(3.0)).z); } //= ~0.125
