// Rule 19: without the flag, half is 32-bit and min16 types are 32-bit with a hint.
//@ has: member hinted float Offset=4 RelaxedPrecision
//@ lacks: OpCapability Float16
//@ lacks: OpCapability Int16
//@ in b0: 2049.0 0.5 -3
#include "../case.hlsli"

cbuffer Values : register(b0) { half plain; min16float hinted; min16int whole; };
MAIN { put((float)(plain + 2)); put((float)(hinted * 3)); put((int)(whole * 2)); } //= 2051.0 1.5 -6
