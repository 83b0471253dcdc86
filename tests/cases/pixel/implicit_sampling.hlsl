//@ run: -T ps_6_0
//@ size t0: 2 2 1 2
//@ in t0: 0.0..20.0
//@ size t1: 2 2
//@ in t1: 0.125 0.25 0.75 0.875
//@ out target0: 0.0 16.0 4.0 0.0 | 4.0 16.0 0.0 0.0 | 8.0 16.0 12.0 1.0 | 12.0 16.0 8.0 1.0
//@ out target1: ~1.0*16
Texture2D<float> image : register(t0);
Texture2D<float> depths : register(t1);
SamplerState repeat : register(s0);
SamplerComparisonState atMost : register(s1);
float4 main(float4 p : SV_Position, out float4 level : SV_Target1) : SV_Target {
    float2 uv = p.xy / 2;
    level = image.CalculateLevelOfDetail(repeat, uv * 2);
    return float4(image.Sample(repeat, uv), image.SampleBias(repeat, uv, 3), image.Sample(repeat, uv, int2(1, 0)),
                  depths.SampleCmp(atMost, uv, 0.5));
}
