#include "../case.hlsli"

template <typename T> T twice(T x) { return x + x; }
template <> bool twice<bool>(bool x) { return !x; }
template <typename T, int N> T sum(vector<T, N> v) {
    T total = 0;
    for (int i = 0; i < N; i++) total += v[i];
    return total;
}
template <typename T, uint N> T last(T values[N]) { return values[N - 1]; }
template <typename To, typename From> To convert(From x) { return (To)x; }
template <int N = 3> int times(int x) { return N * x; }
template <typename T> void exchange(inout T a, inout T b) { T t = a; a = b; b = t; }
MAIN {
    put(twice(I(4))); put(twice(F(float2(1, 2)))); put(twice(I(1) == 1)); put(twice<float>(I(3))); //= 8 2.0 4.0 0 6.0
    put(sum(I(int3(1, 2, 3)))); //= 6
    float values[3] = { 1, 2, F(3.0) };
    put(last(values)); put(convert<int>(F(2.5))); //= 3.0 2
    put(times(I(2))); put(times<(8 >> 1)>(I(2))); //= 6 8
    exchange(values[0], values[2]);
    put(values[0]); //= 3.0
}
