// An index that folds to a negative number is out of bounds, but the code must still be valid.
#include "../case.hlsli"

StructuredBuffer<int> values : register(t0);
int before(int at) { return values[at - 1]; }
MAIN { put(I(0) ? before(0) : 7); } //= 7
