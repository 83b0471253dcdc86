// The normal is (0, 0.6, 0.8) at unit length, and each light adds 0.6 to the ambient 0.1.
//@ in location0: -1.0 -1.0 0.5 1.0 | 3.0 -1.0 0.5 1.0 | -1.0 3.0 0.5 1.0
//@ in location1: 0.0 3.0 4.0 0.0 | 0.0 3.0 4.0 0.0 | 0.0 3.0 4.0 0.0
//@ run: default_pass
//@ out target0: ~1.3*3 1.0 | ~1.3*3 1.0 | ~1.3*3 1.0 | ~1.3*3 1.0
float4x4 world, viewProjection;
float4 color = 1;
float3 ambient = 0.1;
float3 firstDirection = { 0, -1, 0 }, firstColor = 1, secondDirection = { 0, -1, 0 }, secondColor = 1;

struct Vertex { float4 clip : POSITION; float3 position : TEXCOORD0; float3 normal : TEXCOORD1; };

Vertex Place(float3 position : POSITION, float3 normal : NORMAL) {
    float4 placed = mul(float4(position, 1), world);
    Vertex vertex = { mul(placed, viewProjection), placed.xyz, mul(normal, (float3x3)world) };
    return vertex;
}

float4 Shade(Vertex vertex) : COLOR {
    float3 normal = normalize(vertex.normal);
    float3 light = ambient + firstColor * saturate(dot(normal, -firstDirection)) + secondColor * saturate(dot(normal, -secondDirection));
    return float4(color.rgb * light, color.a);
}

technique { pass default_pass { VertexShader = compile vs_3_0 Place(); PixelShader = compile ps_3_0 Shade(); } }
