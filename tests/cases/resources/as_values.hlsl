// Resources pass through locals, members, parameters and results.
//@ in t0: 1 2
//@ in t1: 10 20
//@ out u1: 21
#include "../case.hlsli"

StructuredBuffer<int> ones : register(t0);
StructuredBuffer<int> tens : register(t1);
RWByteAddressBuffer target : register(u1);
struct View { StructuredBuffer<int> buffer; int first; int read() { return buffer[first]; } };
static StructuredBuffer<int> current = ones;
StructuredBuffer<int> choose(bool large) { if (large) return tens; return ones; }
void write(RWByteAddressBuffer to, int x) { to.Store(0, x); }
MAIN {
    View view;
    view.buffer = choose(true);
    view.first = I(1);
    put(view.read()); put(current[I(0)]); //= 20 1
    current = view.buffer;
    put(current[I(0)]); //= 10
    write(target, view.read() + choose(false)[0]);
}
