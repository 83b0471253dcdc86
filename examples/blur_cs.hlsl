// One horizontal pass of a Gaussian blur. A group reads its run of texels once, into shared memory.

static const int GROUP = 64;
static const int RADIUS = 3;
static const float WEIGHTS[RADIUS + 1] = { 20 / 64.0, 15 / 64.0, 6 / 64.0, 1 / 64.0 };

Texture2D source : register(t0);
RWTexture2D<float4> target : register(u1);
groupshared float4 run[GROUP + 2 * RADIUS];

[numthreads(GROUP, 1, 1)]
void main(uint2 pixel : SV_DispatchThreadID, uint2 group : SV_GroupID, uint lane : SV_GroupIndex) {
    uint2 size;
    source.GetDimensions(size.x, size.y);
    for (int i = lane; i < GROUP + 2 * RADIUS; i += GROUP) {
        int x = (int)group.x * GROUP + i - RADIUS;
        run[i] = source[uint2(clamp(x, 0, (int)size.x - 1), pixel.y)];
    }
    GroupMemoryBarrierWithGroupSync();

    float4 sum = 0;
    [unroll] for (int offset = -RADIUS; offset <= RADIUS; offset++)
        sum += run[lane + RADIUS + offset] * WEIGHTS[abs(offset)];
    if (all(pixel < size)) target[pixel] = sum;
}
