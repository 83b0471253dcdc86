// Rule 32: `[flatten]` never lets a side effect escape its condition.
#include "../case.hlsli"

groupshared int cell;
MAIN {
    int x = 1;
    cell = 3;
    [flatten] if (I(0)) { x = 2; cell = 4; put(I(-1)); } else { x += 10; }
    put(x); put(cell); //= 11 3
}
