// Rewrites that look safe and are not.
#include "../case.hlsli"

MAIN {
    int n = I(-7);
    uint u = U(0xf0000001u);
    put(n / 2); put(n % 2); put(n / -1); put(n / 1); put(n * -1); put(0 - n); //= -3 -1 7 -7 7 7
    put(u * 16 / 16); put(u << 4 >> 4); put(n << 29 >> 29); put(u >> 20 >> 20); //= 1 1 1 0
    put(u + 0x20000000 > u); put((int)(uint)n); //= 0 -7
    put((float)(int)F(2.5)); put((int)(bool)n); put(-(-n)); put(!!n); //= 2.0 1 -7 1
    put(abs(-F(2.0))); put(-abs(F(2.0))); put(saturate(F(3.0)) * 2); //= 2.0 -2.0 2.0
    put(min(max(F(5.0), 3), 1)); put(n - n); put(n ^ n); put(n & ~0); put(u % 1); //= 1.0 0 0 -7 0
    put(F(6.0) / 4); put(1 / F(4.0)); put(F(1.0) - F(3.0) * 1); put(0 - F(2.0)); //= 1.5 0.25 -2.0 -2.0
}
