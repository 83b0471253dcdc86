// What most cases include; see docs/testing.md.

// The harness leaves this buffer zero, which no compiler can know.
#ifdef CONSTANT_INPUTS
static const int hiddenZero = 0;
#else
cbuffer Hidden : register(b13) { int hiddenZero; };
#endif

// An int, uint or float value of any shape that is known only at run time.
#define I(value) ((value) + hiddenZero)
#define U(value) ((value) + (uint)hiddenZero)
#define F(value) ((value) * asfloat(hiddenZero + 0x3f800000))

RWStructuredBuffer<uint> results : register(u0);
static uint cursor;

// Appends the bits of a value to the results.
void put(uint x) { results[cursor++] = x; }
void put(int x) { put(asuint(x)); }
void put(float x) { put(asuint(x)); }
void put(bool x) { put(x ? 1u : 0u); }

#define PUT_VECTORS(T) \
    void put(T##2 v) { put(v.x); put(v.y); } \
    void put(T##3 v) { put(v.xy); put(v.z); } \
    void put(T##4 v) { put(v.xy); put(v.zw); }
PUT_VECTORS(uint)
PUT_VECTORS(int)
PUT_VECTORS(float)
PUT_VECTORS(bool)

#define MAIN [numthreads(1, 1, 1)] void main()
