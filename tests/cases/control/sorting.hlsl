#include "../case.hlsli"

void order(inout int a, inout int b) { if (a > b) { int t = a; a = b; b = t; } }
MAIN {
    int v[6] = { I(5), I(-2), I(9), I(0), I(7), I(1) };
    bool changed;
    do {
        changed = false;
        for (int i = 0; i + 1 < 6; i++) {
            if (v[i] > v[i + 1]) changed = true;
            order(v[i], v[i + 1]);
        }
    } while (changed);
    for (int j = 0; j < 6; j++) put(v[j]); //= -2 0 1 5 7 9
}
