// A vector may start at any word of a row, which GLSL and WGSL cannot say outright.
//@ in b0: 0.0..28.0
//@ in t0: 0.0..8.0
//@ out u1: _ _ _ _ | _ 1.0 20.0 3.0
#include "../case.hlsli"
struct Item { float weight; float3 at; };
cbuffer Values : register(b0) { float first; float3 next; float spread[2]; float4x3 wide; };
StructuredBuffer<Item> source : register(t0);
RWStructuredBuffer<Item> target : register(u1);
MAIN {
    put(next); put(next.y); put(next[I(2)]); //= 1.0 2.0 3.0 | 2.0 | 3.0
    put(spread[I(1)]); //= 8.0
    put(wide[I(1)]); put(wide._32); put(mul(F(float4(0, 0, 0, 1)), wide)); //= 13.0 17.0 21.0 | 18.0 | 15.0 19.0 23.0
    put(source[I(1)].at); //= 5.0 6.0 7.0
    target[I(1)].at = next;
    target[I(1)].at.y = 20;
}
