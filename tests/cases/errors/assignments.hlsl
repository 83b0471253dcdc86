#include "../case.hlsli"

float loose;
StructuredBuffer<int> readOnly;
void produce(out int x) { x = 1; }
MAIN {
    const int fixed = 1;
    int2 v = 0;
    fixed = 2; //! error
    loose = 1; //! error
    readOnly[0] = 1; //! error
    v.xx = 1; //! error
    produce(fixed + 1); //! error
}
