//@ dxc differs: its SPIR-V leaves the constant undefined
#include "../case.hlsli"

template <uint N> struct Factorial { static const uint value = N * Factorial<N - 1>::value; };
template <> struct Factorial<0> { static const uint value = 1; };
MAIN { put(Factorial<5>::value); } //= 120
