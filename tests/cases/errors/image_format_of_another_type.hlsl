[[vk::image_format("rgba8ui")]] RWTexture2D<float4> colours; //! error: holds `uint`
[[vk::image_format("r32ui")]] RWTexture2D<uint> counts;
[numthreads(1, 1, 1)] void main() { counts[uint2(0, 0)] = 1; }
