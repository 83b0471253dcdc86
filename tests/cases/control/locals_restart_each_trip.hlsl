// An initialised local starts afresh on each trip and each call, even when it lives in memory.
#include "../case.hlsli"

int count(int at) { int bins[2] = { 0, 0 }; bins[at]++; return bins[0] * 10 + bins[1]; }
MAIN {
    for (int i = 0; i < I(3); i++) {
        int list[3] = { 1, 2, 3 };
        list[i] += 10;
        put(list[0] + list[1] + list[2]); //= 16 16 16
    }
    put(count(I(1))); put(count(I(1))); put(count(I(0))); //= 1 1 10
}
