#include "../case.hlsli"

MAIN {
    double d = (double)F(16777216.0) + 1.0L;
    put((float)(d - 16777216.0L)); put((int)d); //= 1.0 16777217
    uint low, high;
    asuint(d, low, high);
    put(low); put(high); //= 16777217.0L
    put((float)asdouble(U(0u), U(0x40040000u))); //= 2.5
    double2 v = double2(d, 0.5L) * 2;
    put((float)fma(v.y, v.y, 3.0L)); put(v.x > v.y); //= 4.0 1
    put((float)max(-v.y, abs(v.y) / 4)); //= 0.25
}
