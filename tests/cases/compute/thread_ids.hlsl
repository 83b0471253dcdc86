//@ dispatch: 2 1 2
//@ has: OpExecutionMode LocalSize=2,3,1
#include "../case.hlsli"

[numthreads(2, 1 + 2, 1)]
void main(uint3 global : SV_DispatchThreadID, int3 local : SV_GroupThreadID, uint3 group : sv_groupid, uint index : SV_GroupIndex) {
    if (any(global != uint3(3, 2, 1))) return;
    put(local); put(group); put(index); //= 1 2 0 | 1 0 1 | 5
}
