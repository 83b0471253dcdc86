//@ run: -T ms_6_5 -fspv-target-env=vulkan1.3
//@ dxc differs: it does not check the counts
struct Vertex { float4 position : SV_Position; };
[outputtopology("triangle")] [numthreads(1, 1, 1)]
void main(out indices uint3 triangles[1], out vertices Vertex corners[3]) {
    SetMeshOutputCounts(3, 2); //! error: output arrays
}
