// A mesh shader that covers the left and right pixels with a triangle each, an amplification shader, and a pixel shader.
struct Vertex { float4 position : SV_Position; [[vk::location(0)]] float height : HEIGHT; };
struct Primitive { [[vk::location(1)]] int tag : TAG; };
struct Payload { int tags[2]; };

groupshared Payload shared_payload;
[numthreads(2, 1, 1)]
void amplify(uint id : SV_GroupIndex) {
    shared_payload.tags[id] = 70 + id;
    DispatchMesh(1, 1, 1, shared_payload);
}

[outputtopology("triangle")] [numthreads(6, 1, 1)]
void build(uint id : SV_GroupIndex,
#ifdef PAYLOAD
           in payload Payload given,
#endif
           out vertices Vertex corners[6], out indices uint3 triangles[2], out primitives Primitive faces[2]) {
#ifndef PAYLOAD
    Payload given = { 5, 6 };
#endif
    SetMeshOutputCounts(6, 2);
    float2 at = id % 3 == 0 ? float2(0, -4) : id % 3 == 1 ? float2(0, 4) : float2(id < 3 ? -4 : 4, 0);
    corners[id].position = float4(at, 0.5, 1);
    corners[id].height = at.y * 2;
    if (id < 2) {
        triangles[id] = uint3(0, 1, 2) + id * 3;
        faces[id].tag = given.tags[id];
    }
}

float4 shade(Vertex corner, Primitive face) : SV_Target { return float4(corner.height, face.tag, 0, 0); }
