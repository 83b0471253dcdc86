#include "../case.hlsli"

template <typename T, uint N = 2> struct Stack {
    T items[N];
    uint size;
    void push(T item) { items[size++] = item; }
    T pop() { return items[--size]; }
    template <typename R> R top() { return (R)items[size - 1]; }
    static const uint capacity = N;
};
template <typename T> struct Traits { static const int bits = 0; using Scalar = T; };
template <> struct Traits<float> { static const int bits = 32; using Scalar = float; };
template <typename T, int N> struct Traits<vector<T, N> > { static const int bits = 100; using Scalar = T; };
template <typename T> typename Traits<T>::Scalar first(T v) { return v.x; }
MAIN {
    Stack<float2, 3> stack = (Stack<float2, 3>)0;
    stack.push(F(float2(1, 2)));
    stack.push(F(float2(3.5, 4)));
    put(stack.top<int2>()); put(stack.pop()); put(stack.size); //= 3 4 | 3.5 4.0 | 1
    put(Stack<int>::capacity); //= 2
    put(Traits<int>::bits); put(Traits<float3>::bits); put(first(I(int2(6, 7)))); //= 0 100 6
}
