// Rule 2: orientation belongs to the type, so it survives typedefs, arrays and nesting.
//@ in b0: 0.0..48.0
#include "../case.hlsli"

typedef row_major float2x2 Rows;
struct Inner { Rows rows[2]; float2x2 columns[2]; };
cbuffer Matrices : register(b0) { Inner inner; Rows last; };
float2 top(float2x2 m) { return m[0]; }
MAIN {
    put(inner.rows[I(1)][0]); //= 8.0 9.0
    put(inner.columns[I(1)][0]); //= 24.0 28.0
    put(top(last)); //= 32.0 33.0
    Inner copy = inner;
    put(copy.rows[0][1]); //= 4.0 5.0
    put(copy.columns[I(0)][1]); //= 17.0 21.0
}
