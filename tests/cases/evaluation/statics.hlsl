// Rule 30: statics start at zero or from their initialisers, in order; local ones on first arrival.
//@ in b0: 4
#include "../case.hlsli"

cbuffer Values : register(b0) { int seed; };
int twice(int x) { return 2 * x; }
static int zero;
static float2 zeros[2];
static const int first = seed + 1;
static int second = twice(first);
int count(int start) {
    static int next = start;
    return next++;
}
MAIN {
    put(zero); put(zeros[I(1)]); put(first); put(second); //= 0 0.0 0.0 5 10
    if (I(0)) count(50);
    put(count(I(7))); put(count(100)); //= 7 8
    for (int i = 0; i < I(2); i++) put(count(200)); //= 9 10
}
