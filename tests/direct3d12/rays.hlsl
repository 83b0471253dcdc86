// A library with every ray-tracing stage, subobjects and exported functions.
struct [raypayload] Hit {
    float3 colour : read(caller, anyhit) : write(caller, anyhit, closesthit, miss);
    bool isLit : read(caller) : write(closesthit, miss);
};
struct Sphere { float3 normal; };
namespace sky { struct Query { float3 direction; float3 radiance; }; }

RaytracingAccelerationStructure scene : register(t0);
RWTexture2D<float4> images[2] : register(u0);
StructuredBuffer<float4> spheres;
uint frame;

[shader("raygeneration")] void start() {
    RayDesc ray = { 0, 0, 0, 0.01, float3(DispatchRaysIndex()) / DispatchRaysDimensions(), 100 };
    Hit hit = (Hit)0;
    TraceRay(scene, RAY_FLAG_NONE, 0xff, 0, 1, 0, ray, hit);
    images[frame & 1][DispatchRaysIndex().xy] += float4(hit.colour, hit.isLit);
}

[shader("intersection")] void sphere() {
    Sphere hit = { ObjectRayOrigin() - spheres[PrimitiveIndex()].xyz };
    ReportHit(dot(hit.normal, ObjectRayDirection()), 0, hit);
}

[shader("anyhit")] void glass(inout Hit hit, Sphere at) {
    hit.colour *= 0.5;
    if (at.normal.y < 0) IgnoreHit();
}

[shader("closesthit")] void stone(inout Hit hit, Sphere at) {
    hit.colour = mul(ObjectToWorld3x4(), float4(at.normal, 0)) * RayTCurrent();
    hit.isLit = InstanceID() != 0;
}

[shader("miss")] void escape(inout Hit hit) {
    sky::Query query = { WorldRayDirection(), 0, 0, 0 };
    CallShader(0, query);
    hit.colour = query.radiance;
    hit.isLit = true;
}

[shader("callable")] void daylight(inout sky::Query query) { query.radiance = saturate(query.direction.y); }

export float3 shade(float3 normal, float3 light, bool2 sides, out float gloss, inout uint count) {
    gloss = sides.y ? ddx(normal.x) : count++;
    return sides.x ? normal * light : spheres[count].xyz;
}
export Sphere turn(Sphere a, inout Sphere b, float weights[12]) { b.normal *= weights[frame]; return a; }

GlobalRootSignature everywhere = { "SRV(t0), DescriptorTable(UAV(u0, numDescriptors = 2))" };
LocalRootSignature perHit = { "RootConstants(num32BitConstants = 4, b1)" };
SubobjectToExportsAssociation uses = { "perHit", "stone;glass" };
SubobjectToExportsAssociation byDefault = { "sizes", "" };
ProceduralPrimitiveHitGroup spheresGroup = { "glass", "stone", "sphere" };
TriangleHitGroup triangles = { "", "stone" };
RaytracingShaderConfig sizes = { 16, 12 };
RaytracingPipelineConfig1 depth = { 1, RAYTRACING_PIPELINE_FLAG_NONE };
StateObjectConfig linking = { STATE_OBJECT_FLAGS_ALLOW_LOCAL_DEPENDENCIES_ON_EXTERNAL_DEFINITONS };
