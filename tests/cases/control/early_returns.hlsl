#include "../case.hlsli"

int find(int wanted) {
    for (int i = 0; i < I(4); i++) {
        for (int j = 0; j < I(4); j++) {
            if (j > i) break;
            if (i * j == wanted) return i * 10 + j;
        }
    }
    return -1;
}
int classify(int x, inout int visits) {
    while (true) {
        visits++;
        switch (x) {
        case 0: return 100;
        case 1: if (visits > 2) return 200; x = 0; break;
        default: x--; continue;
        }
        visits += 10;
    }
    return 0;
}
void clampInto(int x, out int result) {
    result = 0;
    if (x < 0) return;
    result = 9;
    if (x > 9) return;
    result = x;
}
MAIN {
    put(find(I(6))); put(find(I(4))); put(find(I(5))); //= 32 22 -1
    int visits = 0;
    put(classify(I(2), visits)); put(visits); //= 100 13
    visits = 0;
    put(classify(I(4), visits)); put(visits); //= 200 4
    int3 r;
    clampInto(I(-1), r.x); clampInto(I(5), r.y); clampInto(I(12), r.z);
    put(r); //= 0 5 9
    if (I(1)) return;
    put(I(-1));
}
