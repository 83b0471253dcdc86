// Rule 51: a discarded lane runs on for its neighbours.
//@ run: -T ps_6_0 -fspv-target-env=vulkan1.3
//@ in target0: 0.0*16
//@ out target0: 0.0*4 3.0*4 0.0*4 3.0*4
float4 main(float4 position : SV_Position) : SV_Target {
    if (position.x < 1) discard;
    return ddx_fine(position.x * 3);
}
