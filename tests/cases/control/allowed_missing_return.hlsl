// A function may end without a value once the error is turned off by DXC's name for it.
#pragma dxc diagnostic ignored "-Wreturn-type"
#include "../case.hlsli"

int positive(int x) { if (x > 0) return x; }
MAIN { put(positive(I(3))); } //= 3
