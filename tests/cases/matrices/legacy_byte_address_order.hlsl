//@ run: -T cs_6_0 -fspv-use-legacy-buffer-matrix-order
//@ in t0: 0.0..6.0
//@ out u1: 1.0..7.0
#include "../case.hlsli"

ByteAddressBuffer source : register(t0);
RWByteAddressBuffer target : register(u1);
MAIN {
    float2x3 wide = source.Load<float2x3>(U(0u));
    put(wide[1]); //= 3.0 4.0 5.0
    target.Store(0, wide + 1);
}
