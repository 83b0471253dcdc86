// A matrix shares none of its locations.
//@ run: -T vs_6_0 -pack-optimized
//@ has: OpVariable out.var.B Location=1
//@ has: OpVariable out.var.D Location=3
//@ dxc differs: it starts a matrix within a location
struct Out { float4 position : SV_Position; float2 a : A; float2x2 b : B; float2 c : C; float2 d : D; };
Out main(float x : X) { return (Out)x; }
