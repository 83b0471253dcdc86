// Rule 26: a method changes its object in place.
#include "../case.hlsli"

struct Counter { int value; int bump(); };
static Counter counter;
int Counter::bump() { value++; return counter.value; }
MAIN {
    counter.value = I(1);
    put(counter.bump()); //= 2
}
