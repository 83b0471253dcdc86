[numthreads(8, 0, 1)] void main() {} //! error: at least one thread
