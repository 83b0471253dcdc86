#include "../case.hlsli"

struct Base { int a; int get() { return a; } void set(int x) { a = x; } };
struct Middle : Base { float b; int get() { return Base::get() * 10; } };
struct Leaf : Middle { int c; int total() { return get() + c; } };
int readBase(Base base) { return base.get(); }
MAIN {
    Leaf leaf = { I(1), 2.5, 3 };
    put(leaf.total()); put(readBase(leaf)); put(leaf.b); //= 13 1 2.5
    leaf.set(4);
    leaf.a++;
    Middle middle = (Middle)leaf;
    put(middle.get()); put(leaf.c); //= 50 3
}
