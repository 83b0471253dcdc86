cbuffer Overlaid {
    float3 wide : packoffset(c1);
    float inside : packoffset(c1.z); //! error: overlaps
    float before : packoffset(c0.w);
}
RWBuffer<float> target;
[numthreads(1, 1, 1)] void main() { target[0] = wide.x + inside + before; }
