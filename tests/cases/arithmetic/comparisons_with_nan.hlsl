// Rule 37: ordered comparisons are false on NaN, so a negation is not the opposite comparison.
#include "../case.hlsli"

MAIN {
    float nan = asfloat(U(0x7fc00000u)), one = F(1.0);
    put(nan < one); put(nan >= one); put(nan == one); put(nan > one); put(nan <= one); //= 0*5
    put(!(nan < one)); put(!(nan >= one)); //= 1 1
}
