#include "../case.hlsli"

int fall(int x) { return x ? fall(x - 1) : 0; } //! error
MAIN { put(fall(I(3))); }
