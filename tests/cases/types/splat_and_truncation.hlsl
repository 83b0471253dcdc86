// Rule 20: scalars splat and longer vectors truncate, in operators too.
#include "../case.hlsli"

MAIN {
    float4 four = F(float4(1, 2, 3, 4));
    float3 splat = F(7.0);
    float2 two = four; //! warning: truncat
    put(splat); put(two); //= 7.0*3 1.0 2.0
    put(four + float2(10, 20)); //= 11.0 22.0
    put(four.xyz * 2); put((int2)four); put((float)four); //= 2.0 4.0 6.0 | 1 2 | 1.0
    float1 one = 5;
    put(four * one); //= 5.0 10.0 15.0 20.0
}
