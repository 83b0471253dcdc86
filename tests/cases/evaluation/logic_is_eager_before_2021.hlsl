// Rule 28: through HLSL 2018 these operators work per component and evaluate both sides.
//@ run: -HV 2018
//@ run: -HV 2016
#include "../case.hlsli"

static int calls;
bool note(bool x) { calls++; return x; }
MAIN {
    bool no = I(0);
    put(no && note(true)); put(!no || note(false)); put(calls); //= 0 1 2
    put(no ? note(true) : note(false)); put(calls); //= 0 4
    bool3 mask = I(int3(1, 0, 1));
    put(mask && bool3(true, true, false)); put(mask || no); //= 1 0 0 | 1 0 1
    put(mask ? I(int3(1, 2, 3)) : 9); //= 1 9 3
}
