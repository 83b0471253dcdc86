// Rule 39: pow is exp2(y * log2(x)).
#include "../case.hlsli"

MAIN {
    put(pow(F(2.0), F(10.0))); put(pow(F(9.0), 0.5)); put(pow(F(float2(2, 3)), 3)); //= ~1024.0 ~3.0 ~8.0 ~27.0
    put(pow(F(0.0), F(2.0))); put(pow(F(4.0), -1)); //= 0.0 ~0.25
}
