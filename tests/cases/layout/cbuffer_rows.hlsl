// Rule 8: Direct3D's packing into 16-byte rows.
//@ run: -fvk-use-dx-layout
//@ in b0: 0.0..48.0
#include "../case.hlsli"

struct Pair { float a; float b; };
cbuffer Packed : register(b0) {
    float2 first;
    float3 crossing;
    float fills;
    float single;
    Pair startsRow;
    float afterStruct;
    float2 elements[2];
    float2 inTail;
    float lone;
    float2x2 square;
    float afterMatrix;
};
MAIN {
    put(first); put(crossing); put(fills); //= 0.0 1.0 | 4.0 5.0 6.0 | 7.0
    put(single); put(startsRow.b); put(afterStruct); //= 8.0 13.0 14.0
    put(elements[I(1)]); put(inTail); //= 20.0 21.0 | 22.0 23.0
    put(lone); put(square[1]); put(afterMatrix); //= 24.0 | 29.0 33.0 | 34.0
}
