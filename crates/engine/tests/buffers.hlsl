// In std430 an item is 80 bytes, with its members at 0, 16, 32, 64, 68 and 76.
struct Item { float a; float3 b; float3x2 m; bool flag; float c[2]; uint count; };
StructuredBuffer<Item> source;
RWStructuredBuffer<Item> sink;

// These count words in a raw buffer, which then holds 2 items, and items in the other. 40 % 19 is 2 as well.
//@ size 0.0: 40
//@ size 1.0: 40
//@ in 0.0: 0*19 1 | 1.0 0*3 | 2.0 3.0 4.0 0 | 5.0 6.0 7.0 0 | 8.0 9.0 10.0 0 | 7 11.0 12.0 0
//@ in 1.0: 0*19 5 | 0*20
//@ out 1.0: 0*8 | 0 0 7.0 0 | 0 0 10.0 0 | 0*3 165 | 12.0 0*3 | 8.0 9.0 10.0 0 | 5.0 6.0 7.0 0 | 8.0 3.0 10.0 0 | 1 0 1.0 0
[numthreads(1, 1, 1)]
void main() {
    uint one = source[0].count, length, stride;
    source.GetDimensions(length, stride);
    Item item = source[one];
    sink[one].a = source[one].c[one];
    sink[one].b = mul(item.m, float2(0, 1));
    sink[one].m = item.m;
    sink[one].m[one][1] = source[1].b[one];
    sink[one].flag = item.flag;
    sink[one].c[one] = item.a;
    sink[0].m[one + 1] = source[one].m[2];
    InterlockedAdd(sink[0].count, length % 19 * stride);
}
