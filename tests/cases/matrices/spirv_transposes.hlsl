// Rule 3: an HLSL row is a SPIR-V column, so the decorations swap.
//@ has: member columns float4*3 RowMajor MatrixStride=16 Offset=0
//@ has: member rows float4*3 ColMajor MatrixStride=16 Offset=64
//@ in b0: 0.0..28.0
#include "../case.hlsli"

cbuffer Matrices : register(b0) { column_major float3x4 columns; row_major float3x4 rows; };
MAIN {
    put(mul(columns, F(float4(1, 0, 0, 1)))); //= 12.0 14.0 16.0
    put(mul(rows, F(float4(1, 0, 0, 1)))); //= 35.0 43.0 51.0
    put(mul(F(float3(1, 0, 1)), columns)); //= 2.0 10.0 18.0 26.0
    put(mul(F(float3(1, 0, 1)), rows)); //= 40.0 42.0 44.0 46.0
    put(mul(columns, transpose(rows))[2]); //= 580.0 708.0 836.0
}
