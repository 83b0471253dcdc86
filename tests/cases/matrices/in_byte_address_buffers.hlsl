// Rule 7: templated loads and stores are column-major.
//@ in t0: 0.0..16.0
//@ out u1: 1.0 4.0 2.0 5.0 3.0 6.0
#include "../case.hlsli"

ByteAddressBuffer source : register(t0);
RWByteAddressBuffer target : register(u1);
MAIN {
    float4x4 square = source.Load<float4x4>(U(0u));
    float2x3 wide = source.Load<float2x3>(U(8u));
    put(square[1]); //= 1.0 5.0 9.0 13.0
    put(wide[1]); //= 3.0 5.0 7.0
    target.Store<float2x3>(0, F(float2x3(1, 2, 3, 4, 5, 6)));
}
