//@ in location0: -1.0 -1.0 0.5 1.0 | 3.0 -1.0 0.5 1.0 | -1.0 3.0 0.5 1.0
//@ run: Plain
//@ out target0: 0.25 0.125 1.0 0.5 | 0.25 0.125 1.0 0.5 | 0.25 0.125 1.0 0.5 | 0.25 0.125 1.0 0.5
//@ run: Textured
//@ in location1: 0.0 0.0 0.0 0.0 | 2.0 0.0 0.0 0.0 | 0.0 2.0 0.0 0.0
//@ size t0: 2 2
//@ in t0: 4.0*4 | 8.0*4 | 12.0*4 | 16.0*4
//@ out target0: ~1.0 ~0.5 ~4.0 ~2.0 | ~2.0 ~1.0 ~8.0 ~4.0 | ~3.0 ~1.5 ~12.0 ~6.0 | ~4.0 ~2.0 ~16.0 ~8.0
float4x4 toClip;
float4 tint = { 0.5, 0.25, 2, 1 };
float level = 0.5;
Texture2D image : register(t0);
sampler2D imageSampler = sampler_state { Texture = <image>; AddressU = Clamp; };

float4 Place(float4 position : POSITION) : POSITION { return mul(position, toClip); }
float4 PlaceImage(float4 position : POSITION, inout float2 uv : TEXCOORD0) : POSITION { return Place(position); }
float4 Paint() : COLOR { return tint * level; }
float4 PaintImage(float2 uv : TEXCOORD0) : COLOR { return tex2D(imageSampler, uv) * tint * level; }

technique Main {
    pass Textured { VertexShader = compile vs_3_0 PlaceImage(); PixelShader = compile ps_3_0 PaintImage(); }
    pass Plain { VertexShader = compile vs_3_0 Place(); PixelShader = compile ps_3_0 Paint(); }
}
