// Pixel centres are at x = -0.5 and 0.5. An export that is not reached is zero.
//@ in location0: -1.0 -1.0 0.5 1.0 | 3.0 -1.0 0.5 1.0 | -1.0 3.0 0.5 1.0
//@ run: Both
//@ out target0: ~0.5*4 ~1.75*4 ~0.5*4 ~1.75*4
//@ out target1: ~0.0*4 ~0.25*4 ~0.0*4 ~0.25*4
float3 left = { -1, 0, 0 }, right = { 0.25, 0, 0 };
float4x4 toClip;

float4 Place(float4 position : POSITION, out float2 first : TEXCOORD0, out float2 second : TEXCOORD1) : POSITION {
    first = second = position.xy;
    return mul(position, toClip);
}

float4 Shade(float2 first : TEXCOORD0, float2 second : TEXCOORD1, out float4 last : COLOR1) : COLOR0 {
    float one = 0, other = 0;
    if (first.x > left.x) one = first.x - left.x;
    if (second.x > right.x) other = second.x - right.x;
    last = other;
    return (float4)one + other;
}

technique Main { pass Both { VertexShader = compile vs_3_0 Place(); PixelShader = compile ps_3_0 Shade(); } }
