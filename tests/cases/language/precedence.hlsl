#include "../case.hlsli"

MAIN {
    int two = I(2);
    put(1 + two * 3 << 1); put(two | 1 == 1); put(two & 3 ^ 1 | 8); put(10 - two - 3); //= 14 3 11 5
    put(-two * -two); put(!two + 1); put(two > 1 == true); put(24 / two / 3 % 3); //= 4 1 1 1
    put(two == 1 ? 10 : two == 2 ? 20 + two : 30); put((int)-two + (two) - 1); //= 22 -1
    put(two+++two); //= 5
}
