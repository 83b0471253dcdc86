// Sampled textures come first, though the other is declared first, and an array takes a slot for each element.
Texture2D<float4> loaded, layers[2], last;
SamplerState shared_by_all;
RWStructuredBuffer<float> results;

//@ size 0.0: 1 1
//@ size 0.1: 1 1
//@ size 0.2: 1 1
//@ size 0.3: 1 1
//@ in 0.0: 2.0*4
//@ in 0.1: 3.0*4
//@ in 0.2: 4.0*4
//@ in 0.3: 1.0*4
//@ out 1.0: 1.0 3.0 4.0
[numthreads(1, 1, 1)]
void main() {
    float one = loaded[uint2(0, 0)].x;
    results[0] = one;
    results[1] = layers[uint(one)].SampleLevel(shared_by_all, 0.5, 0).x;
    results[2] = last.SampleLevel(shared_by_all, 0.5, 0).x;
}
