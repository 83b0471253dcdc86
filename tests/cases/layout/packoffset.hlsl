// Rule 12: packoffset places and may reorder members.
//@ dxc differs: it refuses members that are out of order
//@ in b0: 0.0..16.0
#include "../case.hlsli"

cbuffer Values : register(b0) {
    float late : packoffset(c2.y);
    float2 early : packoffset(c0.z);
    float4 last : packoffset(c3);
};
MAIN { put(late); put(early); put(last.w); } //= 9.0 2.0 3.0 15.0
