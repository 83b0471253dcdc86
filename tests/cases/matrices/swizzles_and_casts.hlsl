// Rule 6: both spellings chain and can be assigned; a cast keeps the upper left.
#include "../case.hlsli"

MAIN {
    float3x3 m = F(float3x3(1, 2, 3, 4, 5, 6, 7, 8, 9));
    put(m._m01); put(m._12); //= 2.0 2.0
    put(m._m00_m11_m22); //= 1.0 5.0 9.0
    put(m._31_13_31_22); //= 7.0 3.0 7.0 5.0
    put((float4)(float2x2)m); //= 1.0 2.0 4.0 5.0
    put(((float3x2)m)[2]); //= 7.0 8.0
    put((float)m); //= 1.0
    m._m01_m10 = m._m10_m01;
    m._33_11 += float2(10, 20);
    put(m[0]); put(m[1]); put(m[2]); //= 21.0 4.0 3.0 2.0 5.0 6.0 7.0 8.0 19.0
    put(((float2x3)F(3.0))[1]); //= 3.0*3
}
