#include "../case.hlsli"

MAIN {
    float x = F(0.5), s, c;
    put(sin(x)); put(cos(x)); put(tan(x)); //= ~0.47943 ~0.87758 ~0.54630
    put(asin(x)); put(acos(x)); put(atan(x)); //= ~0.52360 ~1.04720 ~0.46365
    put(sinh(x)); put(cosh(x)); put(tanh(x)); //= ~0.52110 ~1.12763 ~0.46212
    sincos(x * 4, s, c);
    put(s); put(c); //= ~0.90930 ~-0.41615
    put(degrees(x)); put(radians(F(90.0))); //= ~28.6479 ~1.57080
    put(atan2(F(float2(-1, 0)), F(float2(-1, 1)))); //= ~-2.35619 ~0.0
}
