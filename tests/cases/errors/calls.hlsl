#include "../case.hlsli"

int either(int x, float y) { return 1; }
int either(float x, int y) { return 2; }
MAIN {
    put(either(I(1), I(1))); //! error
    put(either(I(1))); //! error
    put(dot(F(1.0))); //! error
    results.Nothing(); //! error
}
