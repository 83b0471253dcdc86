// Rule 50: a pixel whose coverage is cleared is not written.
//@ run: -T ps_6_0
//@ has: OpVariable Output uint[1] BuiltIn=SampleMask
//@ in target0: 0*16
//@ out target0: 0*4 7*4 0*4 7*4
uint4 main(float4 position : SV_Position, out uint covered : SV_Coverage) : SV_Target {
    covered = position.x > 1;
    return 7;
}
