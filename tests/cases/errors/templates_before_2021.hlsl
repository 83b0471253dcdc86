//@ run: -HV 2018
template <typename T> T same(T x) { return x; } //! error
[numthreads(1, 1, 1)] void main() {}
