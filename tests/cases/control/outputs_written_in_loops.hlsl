#include "../case.hlsli"

MAIN {
    float whole = 0, s = 0, c = 0;
    uint size = 0, stride = 0, old = 0;
    for (int i = 0; i < I(2); i++) {
        put(whole); put(c); put(stride); //= 0.0 0.0 0 | 2.0 ~1.0 4
        modf(F(2.5), whole);
        sincos(F(0.0), s, c);
        results.GetDimensions(size, stride);
    }
}
