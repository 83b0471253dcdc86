//@ dxc differs: it says nothing of the offset after another error
Texture2D image;
SamplerState smooth;
RWBuffer<float4> output;

[numthreads(1, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
    uint local = 0;
    InterlockedAdd(local, 1); //! error: an atomic needs
    output[0] = image.SampleLevel(smooth, 0.5, 0, id.xy); //! error: a texel offset must be known
    output[1] = EvaluateAttributeCentroid(output[2]); //! error: only an unchanged input
}
