// Rule 27: arguments go left to right, and the right side of an assignment comes first.
#include "../case.hlsli"

static int ticks;
int tick() { return ++ticks; }
int digits(int a, int b, int c) { return a * 100 + b * 10 + c; }
MAIN {
    ticks = I(0);
    put(digits(tick(), tick(), tick())); //= 123
    int values[8] = (int[8])0;
    values[tick()] = tick();
    put(values[5]); //= 4
    put(int2(tick(), tick())); //= 6 7
    put((tick(), tick())); //= 9
    int a, b;
    a = b = tick();
    put(a + b); //= 20
    int i = I(1);
    values[i++] += 3;
    put(values[1]); put(i); //= 3 2
}
