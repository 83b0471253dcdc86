// Rules 66 to 68: old samplers and semantics, linking by semantic, and arguments of `compile`.
//@ in location0: -1.0 -1.0 0.5 1.0 | 3.0 -1.0 0.5 1.0 | -1.0 3.0 0.5 1.0
//@ run: Reordered
//@ out target0: ~6.0 ~5.0 ~1.0 ~2.0 | ~6.0 ~5.0 ~1.0 ~2.0 | ~6.0 ~5.0 ~1.0 ~2.0 | ~6.0 ~5.0 ~1.0 ~2.0
//@ run: Centres
//@ out target0: 0.0 0.0 1.0 7.0 | 1.0 0.0 1.0 7.0 | 0.0 1.0 1.0 7.0 | 1.0 1.0 1.0 7.0
//@ run: Sampled
//@ size t0: 2 2 1 2
//@ in t0: 1.0*4 2.0*4 3.0*4 4.0*4 | 9.0*4
//@ out target0: ~4.0 ~9.0 ~2.0 ~3.0 | ~4.0 ~9.0 ~2.0 ~3.0 | ~4.0 ~9.0 ~2.0 ~3.0 | ~4.0 ~9.0 ~2.0 ~3.0
texture Image;
sampler Bilinear : register(s0) = sampler_state { Texture = (Image); };
float Seven = 7;

struct Vertex {
    float2 narrow : TEXCOORD0;
    float4 clip : POSITION;
    float rows[2] : TEXCOORD2;
    float4 color : COLOR0;
};

Vertex Place(float4 position : POSITION) {
    Vertex vertex = { 1, 2, position, 4, 5, 6, 7, 8, 9 };
    return vertex;
}

float4 Reorder(float color : COLOR, float row : TEXCOORD3, float4 wide : TEXCOORD0) : COLOR {
    return float4(color, row, wide.w, wide.y + wide.z);
}

float4 Centre(float2 pixel : VPOS, float face : VFACE, uniform float last) : COLOR { return float4(pixel, abs(face), last); }

float4 Sample(uniform sampler2D through) : COLOR {
    float projected = tex2Dproj(through, float4(3, 3, 0, 4)).x;
    float far = tex2Dlod(through, float4(0.5, 0.5, 0, 1)).x;
    return float4(projected, far, tex1D(through, 0.25).x, tex2Dgrad(through, float2(0.25, 0.75), 0, 0).x);
}

technique Main {
    pass Reordered { VertexShader = compile vs_3_0 Place(); PixelShader = compile ps_3_0 Reorder(); }
    pass Centres { VertexShader = compile vs_3_0 Place(); PixelShader = compile ps_3_0 Centre(Seven); }
    pass Sampled { VertexShader = compile vs_3_0 Place(); PixelShader = compile ps_3_0 Sample(Bilinear); }
}
