#include "../case.hlsli"

struct Slot { float2x2 m; int list[2]; };
groupshared Slot slots[2][2];
void fill(inout Slot slot, int x) { slot.m = x; slot.list[1] = -x; }
[numthreads(2, 2, 1)]
void main(uint2 id : SV_GroupThreadID) {
    fill(slots[id.y][id.x], id.y * 2 + id.x + 1);
    slots[id.y][id.x].m[0][1] += 0.5;
    GroupMemoryBarrierWithGroupSync();
    if (any(id)) return;
    Slot slot = slots[1][I(0)];
    put(slot.m[0]); put(slots[I(1)][1].list[I(1)]); //= 3.0 3.5 -4
}
