// Rule 46: integer and bool inputs are flat; `sample` shades each sample.
//@ run: -T ps_6_0
//@ has: OpVariable Location=1 Flat
//@ has: OpVariable Location=2 Flat
//@ has: OpVariable Location=3 Flat
//@ has: OpVariable Location=4 NoPerspective Centroid
//@ has: OpVariable Location=5 Sample
//@ has: OpCapability SampleRateShading
//@ lacks: OpVariable Input Location=0 Flat
//@ in location0: 0.0*4 | 8.0*4 | 80.0*4
//@ in location1: 5*4 | 6*4 | 7*4
//@ in location2: 2*4 | 0*4 | 0*4
//@ in location3: 1.0*4 | 2.0*4 | 3.0*4
//@ out target0: 11.0 5.0 1.0 1.0 | 13.0 5.0 1.0 1.0 | 31.0 5.0 1.0 1.0 | 33.0 5.0 1.0 1.0
float4 main(float smooth : A, int whole : B, bool flag : C, nointerpolation float fixed : D,
            centroid noperspective float screen : E, sample float each : F) : SV_Target {
    return float4(smooth + screen + each, whole, flag, fixed);
}
