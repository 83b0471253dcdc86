// Rule 7: orientation applies inside structured buffers.
//@ in t0: 0.0..16.0
//@ in t1: 0.0..8.0
//@ out u1: 1.0 3.0 2.0 4.0 | 1.0 2.0 9.0 4.0
#include "../case.hlsli"

struct Both { float2x2 columns; row_major float2x2 rows; };
StructuredBuffer<Both> source : register(t0);
StructuredBuffer<float2x2> bare : register(t1);
RWStructuredBuffer<Both> target : register(u1);
MAIN {
    put(source[I(1)].columns[0]); //= 8.0 10.0
    put(source[I(1)].rows[0]); //= 12.0 13.0
    put(bare[I(1)][0]); //= 4.0 6.0
    target[0].columns = F(float2x2(1, 2, 3, 4));
    target[0].rows = F(float2x2(1, 2, 3, 4));
    target[0].rows[1][0] = 9;
}
