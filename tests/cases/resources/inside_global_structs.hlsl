// The resources of a global struct take consecutive bindings.
//@ size t0: 1 1
//@ size t1: 1 1
//@ in t0: 1.0
//@ in t1: 20.0
#include "../case.hlsli"

struct Maps { Texture2D<float> first; Texture2D<float> second; };
Maps maps : register(t0);
float both(Maps m, uint2 at) { return m.first[at] + 2 * m.second[at]; }
MAIN { put(both(maps, U(0u))); } //= 41.0
