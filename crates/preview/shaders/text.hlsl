// Characters of 8x8 pixels on a dark ground. Each brings its own bitmap, so there is no font texture.

// The bitmap; the column and the row, 16 bits each; whether it belongs to an error.
StructuredBuffer<uint4> Glyphs;

cbuffer Page {
    // In clip space.
    float2 CellSize;
};

struct Varyings {
    float4 clip : SV_Position;
    float2 texel : TEXCOORD0;
    nointerpolation uint4 glyph : TEXCOORD1;
};

Varyings VS_Main(uint index : SV_VertexID, uint instance : SV_InstanceID) {
    Varyings output;
    output.glyph = Glyphs[instance];
    float2 corner = index >> uint2(0, 1) & 1;
    float2 cell = (output.glyph.z >> uint2(0, 16) & 0xffff) + corner;
    output.clip = float4((cell * CellSize - 1) * float2(1, -1), 0, 1);
    output.texel = corner * float2(8, LINE_HEIGHT) - float2(0, (LINE_HEIGHT - 8) / 2);
    return output;
}

// Channels of 0 and 1 are the same whether the target encodes or not.
float4 PS_Main(Varyings input) : SV_Target {
    uint2 texel = asuint(int2(floor(input.texel)));
    uint rows = texel.y < 4 ? input.glyph.x : input.glyph.y;
    bool isInk = all(texel < 8) && (rows >> (8 * (texel.y & 3) + texel.x) & 1);
    if (input.glyph.w) return isInk ? float4(1, 1, 0, 1) : float4(0, 0, 0, 0.9);
    return isInk ? 1 : float4(0, 0, 0, 0.55);
}
