// Rule 4: a column-major 1xN matrix takes a row of a Direct3D cbuffer for each element.
//@ run: -fvk-use-dx-layout
//@ in b0: 0.0..20.0
#include "../case.hlsli"

cbuffer Values : register(b0) { float1x3 wide; float after; };
MAIN { put(wide[0]); put(after); } //= 0.0 4.0 8.0 9.0
