// Rule 35: undefined constant operations compile, and do not disturb the rest.
#include "../case.hlsli"

MAIN {
    int lowest = int(0x80000000), zero = 0, minusOne = -1;
    if (I(0)) {
        put(lowest / minusOne); put(lowest % minusOne);
        put(7 / zero); put(7u % (uint)zero); put((int)1e30f);
    }
    put(I(1)); //= 1
}
