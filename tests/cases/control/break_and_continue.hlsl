#include "../case.hlsli"

MAIN {
    int sum = 0, i;
    for (i = 0; i < I(10); i++) {
        if (i & 1) continue;
        if (i == I(8)) break;
        int j = 0;
        while (true) {
            if (++j > i) break;
            if (j == 2) continue;
            sum += j;
        }
    }
    put(sum); put(i); //= 28 8
    do { if (I(1)) break; sum = 0; } while (false);
    do { sum++; if (I(1)) continue; sum = 0; } while (false);
    put(sum); //= 29
    for (;;) { if (sum-- < I(28)) break; }
    put(sum); //= 26
    for (int a = 0, b = I(5); a < b; a++, b--) sum += a * b;
    put(sum); //= 36
    while (I(0)) sum = 0;
    put(sum); //= 36
}
