//@ run: -T ps_6_0
//@ has: OpVariable InputAttachmentIndex=0
//@ in t0: 0.0..16.0
//@ out target0: 1.0..17.0
[[vk::input_attachment_index(0)]] SubpassInput<float4> earlier : register(t0);
float4 main() : SV_Target { return earlier.SubpassLoad() + 1; }
