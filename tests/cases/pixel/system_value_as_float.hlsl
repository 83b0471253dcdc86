//@ run: -T ps_6_0
//@ has: OpVariable BuiltIn=SampleId Flat
//@ dxc differs: its variable has the source's type
float4 main(float index : SV_SampleIndex) : SV_Target { return index; }
