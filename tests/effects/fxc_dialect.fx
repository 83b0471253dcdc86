// Rules 29, 39, 69 and 70 in FXC's dialect, and what only that dialect has.
//@ in location0: -1.0 -1.0 0.5 1.0 | 3.0 -1.0 0.5 1.0 | -1.0 3.0 0.5 1.0
//@ run: Rules
//@ out target0: 3.0 -8.0 -1.0 12.0 | 3.0 -8.0 -1.0 12.0 | 3.0 -8.0 -1.0 12.0 | 3.0 -8.0 -1.0 12.0
//@ run: Classes
//@ out target0: -6.0 3.0 20.0 -6.0 | -6.0 3.0 20.0 3.0 | -6.0 3.0 20.0 -6.0 | -6.0 3.0 20.0 3.0
//@ run: Extents
//@ size t0: 4 2 1 1
//@ out target0: 4.0 2.0 -2.0 1.0 | 4.0 2.0 -2.0 1.0 | 4.0 2.0 -2.0 1.0 | 4.0 2.0 -2.0 1.0
float Negative = -2;
Texture2D Image : register(t0);

float4 Place(float4 position : POSITION) : SV_Position { return position; }

#define ONE 1
#define JOIN(a, b) a##b

float4 Obey() : SV_Target {
    int i = 7;
    [loop(3)] for (int i = 0; i < 3; i++) {}
    float cube = pow(Negative, 3);
    Negative += 1;
    return float4(i, cube, Negative, JOIN(ONE, 2));
}

interface Curve { float at(float x, out float slope); };
class Scale : Curve {
    float factor;
    float at(float x, out float slope) { slope = factor; return factor * x; }
};
class Lift : Scale {
    float at(float x, out float slope) { slope = 1; return factor + x; }
};
class Steeper : Scale { float unread; };

static const Scale triple = { 3 };
static const Lift five = { 5 };

float value(Curve curve, float x) { float slope; return curve.at(x, slope); }
float slope(Curve curve) { float result; curve.at(0, result); return result; }

float4 Dispatch(float4 pixel : SV_Position, uniform Curve given) : SV_Target {
    Steeper local = { 0, 0 };
    local.factor = -10 * Negative;
    Curve chosen = triple;
    if (pixel.x > 1) chosen = five;
    return float4(value(triple, Negative), value(given, Negative), slope(local), value(chosen, Negative));
}

float4 Measure() : SV_Target {
    VECTOR all = Negative;
    Matrix grid = 1;
    return float4(Image.Length, all.w, (FLOAT)grid[3][3]);
}

technique11 Main {
    pass Rules { VertexShader = compile vs_5_0 Place(); PixelShader = compile ps_5_0 Obey(); }
    pass Classes { VertexShader = compile vs_5_0 Place(); PixelShader = compile ps_5_0 Dispatch(five); }
    pass Extents { VertexShader = compile vs_5_0 Place(); PixelShader = compile ps_5_0 Measure(); }
}
