// Rule 28: HLSL 2021 takes only scalar conditions.
#include "../case.hlsli"

MAIN {
    bool2 mask = I(1);
    put(mask && mask); //! error
    put(mask ? I(1) : I(2)); //! error
    if (mask) put(mask); //! error
}
