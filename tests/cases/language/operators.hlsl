#include "../case.hlsli"

struct Complex {
    float re, im;
    Complex operator+(Complex o) { Complex r = { re + o.re, im + o.im }; return r; }
    Complex operator*(Complex o) { Complex r = { re * o.re - im * o.im, re * o.im + im * o.re }; return r; }
    Complex operator*(float s) { Complex r = { re * s, im * s }; return r; }
    bool operator==(Complex o) { return re == o.re && im == o.im; }
    bool operator<(Complex o) { return re < o.re; }
    float operator[](int i) { return i == 0 ? re : im; }
    float operator()(float x, float y) { return re * x + im * y; }
};
MAIN {
    Complex a = { F(1.0), F(2.0) }, b = { F(3.0), F(-1.0) };
    Complex c = a + a * b * 2.0f;
    put(c.re); put(c[I(1)]); put(c(1, 10)); //= 11.0 12.0 131.0
    put(a == a); put(b < a); //= 1 0
}
