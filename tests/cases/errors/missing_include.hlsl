#include "absent.hlsli" //! error
[numthreads(1, 1, 1)] void main() {}
