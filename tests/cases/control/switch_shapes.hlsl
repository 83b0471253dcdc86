#include "../case.hlsli"

int pick(int x) {
    int r = 0;
    switch (x) {
    default: r = 1; break;
    case -3: case 1 + 1: { int inner = x * 2; r = inner; break; }
    case 5:
        switch (x + I(1)) { case 6: r = 60; break; case 7: return 70; }
        r++;
        break;
    case 9:
        for (int i = 0; i < 5; i++) { if (i == I(2)) break; r += 7; }
        if (r > I(10)) break;
        r = 0;
        break;
    }
    return r;
}
MAIN {
    put(pick(I(-3))); put(pick(I(2))); put(pick(I(5))); put(pick(I(9))); put(pick(I(0))); //= -6 4 61 14 1
    int r = 3;
    switch (I(1)) { case 0: r = 0; break; }
    switch (I(1)) { default: r++; break; }
    [branch] switch (U(0xffffffffu)) { case 0xffffffffu: r *= 2; break; case 0: break; }
    put(r); //= 8
}
