#include "../case.hlsli"

MAIN {
    float x = F(4.0);
    put(exp(x)); put(exp2(x)); put(log(x)); put(log2(x)); put(log10(x)); //= ~54.598 ~16.0 ~1.38629 ~2.0 ~0.60206
    put(sqrt(x)); put(rsqrt(x)); put(rcp(x)); put(rcp(F(float2(2, -8)))); //= 2.0 ~0.5 ~0.25 ~0.5 ~-0.125
    float exponent, whole;
    put(frexp(F(12.0), exponent)); put(exponent); //= 0.75 4.0
    put(modf(F(-2.75), whole)); put(whole); //= -0.75 -2.0
}
