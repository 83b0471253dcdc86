// Rules 46 and 50: SV_SampleIndex shades each sample, and SV_Coverage is element 0 of an array.
//@ run: -T ps_6_0
//@ has: OpCapability SampleRateShading
//@ has: OpVariable Input uint[1] BuiltIn=SampleMask
//@ out target0: 0 1 0 0 | 0 1 0 0 | 0 1 0 0 | 0 1 0 0
uint4 main(uint index : SV_SampleIndex, uint covered : SV_Coverage, bool front : SV_IsFrontFace,
           uint primitive : SV_PrimitiveID) : SV_Target {
    return uint4(index, covered, front, primitive);
}
