// Rule 65: only the GroupSync forms wait.
//@ run: -DSYNC=
//@ has: OpMemoryBarrier
//@ lacks: OpControlBarrier
//@ run: -DSYNC=WithGroupSync
//@ has: OpControlBarrier
#include "../case.hlsli"

#define JOIN(a, b) a##b
#define BARRIER(name, suffix) JOIN(name, suffix)()
MAIN {
    put(I(1)); BARRIER(GroupMemoryBarrier, SYNC);
    put(I(2)); BARRIER(DeviceMemoryBarrier, SYNC);
    put(I(3)); BARRIER(AllMemoryBarrier, SYNC); //= 1 2 3
}
