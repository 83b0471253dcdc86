// Rule 11: a float2x3 takes 40 bytes column-major and 28 row-major.
//@ run: -fvk-use-dx-layout
//@ in b0: 0.0..24.0
//@ has: member afterColumns Offset=40
#include "../case.hlsli"

cbuffer Values : register(b0) { float2x3 columns; float afterColumns; row_major float2x3 rows; float4 afterRows; };
MAIN {
    put(columns[1]); put(afterColumns); //= 1.0 5.0 9.0 10.0
    put(rows[1]); put(afterRows.x); //= 16.0 17.0 18.0 20.0
}
