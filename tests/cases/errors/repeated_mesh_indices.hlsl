//@ run: -T ms_6_5 -fspv-target-env=vulkan1.3
struct Vertex { float4 position : SV_Position; };
[outputtopology("triangle")] [numthreads(1, 1, 1)]
void main(out vertices Vertex corners[3], out indices uint3 first[1],
          out indices uint3 second[1]) {} //! error: one array of indices
