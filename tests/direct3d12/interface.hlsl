// Signatures, bindings and reflected types in their less usual forms.
struct Base { float gain; };
namespace scene { struct Light : Base { struct Cone { float2 angles; } cone; float1x3 row; }; }
struct Layer { Texture2D map; };
template <typename T> struct Range { T least, most; };
enum Mode { Flat, Smooth };
enum Side { Back = -1, Front };

cbuffer Frame { scene::Light lights[2]; struct { int tick; } clock; Range<Range<uint2> > range; Mode mode; Side side; };
tbuffer Bones { float4 bones[8]; };
Layer layers[2];

struct Varyings {
    float2 uv : TEXCOORD0;
    bool isLit : LIT;
    float4 position : SV_Position;
    float3 normal : NORMAL;
    float2x3 frame : FRAME;
    float fog : FOG;
};

[RootSignature("CBV(b0), DescriptorTable(SRV(t0, numDescriptors = 2))")]
Varyings vertex(float2x3 frame : FRAME, uint id : SV_VertexID) {
    scene::Light light = lights[id & 1];
    Varyings result = { light.cone.angles, id > 2, bones[id], layers[1].map[id.xx].xyz, frame, clock.tick };
    return result;
}

float4 pixel(Varyings input, bool isFront : SV_IsFrontFace) : SV_Target {
    return isFront && input.isLit ? input.uv.xyxy : input.fog;
}
