// Rule 46: a double is flat too, and a double3 takes two locations.
//@ dxc differs: it leaves out Flat
//@ run: -T ps_6_2 -enable-16bit-types -fspv-target-env=vulkan1.1
//@ has: OpVariable Input float64_t3 Location=0 Flat
//@ has: OpVariable Input float16_t2 Location=2
//@ has: OpCapability StorageInputOutput16
float4 main(double3 wide : A, half2 narrow : B) : SV_Target { return float4(wide.xz, narrow); }
