#include "../case.hlsli"

int afterReturn(int x) { return x; x++; return x; }
int bothArms(int x) { if (x > 0) return 1; else return 2; }
int neverRepeats(int x) { for (int i = 0; i < 10; i++) { return x + i; } return -1; }
int onlyLeavesByReturn(int x) { for (;;) { if (++x > 5) return x; } }
MAIN {
    put(afterReturn(I(4))); put(bothArms(I(-1))); put(neverRepeats(I(6))); put(onlyLeavesByReturn(I(1))); //= 4 2 6 6
    for (int i = 0; i < I(2); i++) { put(i); continue; put(I(-1)); } //= 0 1
    if (false) put(I(-1));
}
