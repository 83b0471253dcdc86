// Rule 47: w is its reciprocal in Vulkan, unless a flag inverts it.
//@ in Position: -4.0 -4.0 2.0 4.0 | 12.0 -4.0 2.0 4.0 | -4.0 12.0 2.0 4.0
//@ run: -T ps_6_0
//@ out target0: 0.25*16
//@ run: -T ps_6_0 -fvk-use-dx-position-w
//@ out target0: 4.0*16
float4 main(float4 position : SV_Position) : SV_Target { return position.w; }
