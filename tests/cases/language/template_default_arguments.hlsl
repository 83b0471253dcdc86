// A default argument of a template need only suit the calls that use it.
#include "../case.hlsli"

struct Same { static Same make() { return (Same)0; } int unused; int apply(int x) { return x; } };
struct Scaled { int by; int apply(int x) { return x * by; } };
template <typename Map, int N = 1> int mapped(int x, Map map = Same::make(), int more = N + 1) { return map.apply(x) + more; }
MAIN {
    put(mapped(I(3), (Scaled)5)); //= 17
    put(mapped<Same, 4>(I(3))); //= 8
}
