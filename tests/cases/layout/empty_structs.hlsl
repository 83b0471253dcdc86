// Vulkan gives each element of an array a stride, even an empty one.
//@ has: member after Offset=48
struct Nothing {};
cbuffer Sparse { Nothing many[3]; float after; }
RWBuffer<float> target;
[numthreads(1, 1, 1)] void main() { target[0] = after; }
