// Rule 59: unused resources are numbered, an array takes one binding, and $Globals takes its turn.
//@ has: OpVariable many Binding=2
//@ has: OpVariable $Globals Binding=3
//@ has: OpVariable last Binding=4
//@ lacks: OpVariable unused
#include "../case.hlsli"

Texture2D unused;
Texture2D many[4];
uint loose;
Buffer<uint> last;
uint later;
MAIN { put(many[2][uint2(loose, later)] + last[0]); }
