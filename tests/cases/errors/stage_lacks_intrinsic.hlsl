// Only an operation whose result is used counts.
//@ dxc differs: it stops at the first error
//@ run: -T vs_6_0
Texture2D heights;
SamplerState smooth;

float2 slopes(float2 uv) {
    float unused = ddy(uv.y);
    return float2(
        heights.Sample(smooth, uv).x, //! error: vertex shaders cannot choose a mip level
        unused);
}

float4 main(float2 uv : UV) : SV_Position {
    GroupMemoryBarrierWithGroupSync(); //! error: synchronise a thread group
    return slopes(uv).x;
}
