// Rule 28: HLSL 2021 short-circuits; and, or and select are the eager forms.
#include "../case.hlsli"

static int calls;
bool note(bool x) { calls++; return x; }
MAIN {
    bool no = I(0);
    put(no && note(true)); put(!no || note(false)); put(calls); //= 0 1 0
    put(no ? note(true) : note(false)); put(calls); //= 0 1
    put(!no && note(true) && (no || note(false) || note(true))); put(calls); //= 1 4
    put(and(no, note(true))); put(or(!no, note(true))); put(calls); //= 0 1 6
    bool3 mask = I(int3(1, 0, 1));
    put(select(mask, I(int3(1, 2, 3)), 9)); put(and(mask, !mask.yzx)); //= 1 9 3 | 1 0 0
}
