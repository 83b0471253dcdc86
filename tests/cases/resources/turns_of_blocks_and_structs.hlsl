// A block is bound after the resources inside it, and not at all if it has no data. A struct of resources makes every
// array take a binding for each element.
//@ run: -T ps_6_0
//@ has: OpVariable inner Binding=0
//@ has: OpVariable Tinted Binding=1
//@ has: OpVariable state Binding=2
//@ has: OpVariable layers[1] Binding=4
//@ has: OpVariable material.albedo Binding=5
cbuffer Tinted { float4 tint; Texture2D inner; }
cbuffer Bare { SamplerState state; }
Texture2D layers[2];
struct Material { Texture2D albedo; };
Material material;

float4 main(float2 uv : UV) : SV_Target {
    return tint * inner.Sample(state, uv) + layers[1].Sample(state, uv) + material.albedo.Sample(state, uv);
}
