// Rule 14: unused members keep their space; resources and statics take none.
//@ dxc differs: it makes the static a member
//@ in b0: 0.0..8.0
//@ in t0: 42
#include "../case.hlsli"

cbuffer Values : register(b0) {
    float4 unused;
    StructuredBuffer<int> inside : register(t0);
    static const float constant = 0.5;
    float used;
};
MAIN { put(used); put(constant); put(inside[0]); } //= 4.0 0.5 42
