#include "../case.hlsli"

int firstAbove(int values[4], int limit) {
    [unroll] for (int i = 0; i < 4; i++) if (values[i] > limit) return i;
    return -1;
}
MAIN {
    int values[4] = { I(3), I(8), I(1), I(9) };
    put(firstAbove(values, I(5))); put(firstAbove(values, I(9))); //= 1 -1
    int sum = 0, i;
    [unroll] for (i = 0; i < 4; i++) {
        if (values[i] == 8) continue;
        if (values[i] == 9) break;
        [unroll] for (int j = 0; j <= i; j++) sum += values[j];
    }
    put(sum); put(i); //= 15 3
    [unroll] for (uint bit = 8; bit > 0; bit >>= 1) sum += bit;
    [unroll] for (float f = 0; f < 1; f += 0.25) sum++;
    put(sum); //= 34
}
