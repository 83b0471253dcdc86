#include "../case.hlsli"

static const int value = 1;
int which() { return 1; }
namespace outer {
    static const int value = 2;
    struct Box { int x; };
    int open(Box box) { return box.x + value; }
    namespace inner {
        int which() { return value * 10 + ::value; }
    }
}
namespace outer { int again() { return inner::which() + which(); } }
namespace extra { int bonus() { return 7; } }
using namespace extra;
MAIN {
    outer::Box box = { I(5) };
    put(outer::open(box)); put(open(box)); put(outer::inner::which()); put(outer::again()); put(bonus()); //= 7 7 21 22 7
    int value = 9;
    put(value + ::value + outer::value); //= 12
}
