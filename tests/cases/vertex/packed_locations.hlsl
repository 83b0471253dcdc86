// Elements share a location only with those of their component type.
//@ run: -T vs_6_0 -pack-optimized
//@ has: OpVariable out.var.B Location=1
//@ has: OpVariable out.var.C Location=2
//@ has: OpVariable out.var.D Location=1 Component=2
//@ has: OpVariable out.var.E Location=0 Component=3
//@ dxc differs: it puts an integer in a location of floats
struct Out { float4 position : SV_Position; float3 a : A; float2 b : B; uint c : C; float2 d : D; float e : E; };
Out main(float x : X) { return (Out)x; }
