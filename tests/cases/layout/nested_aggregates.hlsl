// A whole struct is copied between a cbuffer, a local and a structured buffer, each with its own layout.
//@ in b0: 0.0..24.0
//@ out u1: 4.0 8.0 | 12.0 16.0 | 20.0 0.0
#include "../case.hlsli"

struct Inner { float values[2]; };
struct Outer { Inner inner[2]; float tail; float mark; };
cbuffer Values : register(b0) { float4 skipped; Inner inner[2]; };
cbuffer More : register(b1) { float nothing; };
RWStructuredBuffer<Outer> target : register(u1);
MAIN {
    Outer copy;
    copy.inner = inner;
    copy.tail = inner[I(1)].values[I(1)] + skipped.x + 4;
    copy.mark = nothing;
    target[0] = copy;
    put(target[0].inner[I(1)].values[0]); //= 12.0
}
