#include "../case.hlsli"

void put64(uint64_t x) { put((uint)x); put((uint)(x >> 32)); }
MAIN {
    uint64_t big = (uint64_t)U(0xffffffffu) + 1;
    int64_t negative = I(-5);
    put64(big * 3 + 7); //= 7 3
    put64(negative); put64(negative / 2); //= -5L -2L
    put64(big << U(65u)); //= 0 2
    put64((uint64_t)F(1e10)); //= 10000000000L
    put((float)negative); put(negative * 0x100000000ll < -4); put(big != 0); put((bool)big); //= -5.0 1 1 1
    put64(max(negative, -9ll)); put64(abs(negative)); //= -5L 5L
    put64(0x123456789abcdef0ull ^ big); //= 0x9abcdef0 0x12345679
}
