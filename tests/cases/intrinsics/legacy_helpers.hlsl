#include "../case.hlsli"

MAIN {
    put(lit(F(0.5), F(0.25), F(1.0))); put(lit(F(-0.5), F(0.25), F(1.0))); //= 1.0 0.5 ~0.25 1.0 | 1.0 0.0 0.0 1.0
    put(dst(F(float4(1, 2, 3, 4)), F(float4(5, 6, 7, 8)))); //= 1.0 12.0 3.0 8.0
    put(D3DCOLORtoUBYTE4(F(float4(1, 0.5, 0, 0.25)))); //= 0 127 255 63
}
