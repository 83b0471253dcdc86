#include "../case.hlsli"

uint collatz(uint n) {
    for (uint steps = 0; steps < 200; steps++) {
        if (n == 1) return steps;
        n = n & 1 ? 3 * n + 1 : n / 2;
    }
    return 0;
}
[numthreads(8, 1, 1)]
void main(uint id : SV_DispatchThreadID) { results[id] = collatz(id + 1); } //= 0 1 7 2 5 8 16 3
