// Rule 57: payloads are copied around TraceRay and CallShader; the two matrix forms are transposes.
//@ run: -T lib_6_3 -fspv-target-env=vulkan1.2
//@ needs: VK_KHR_ray_tracing_pipeline
//@ dispatch: 2
//@ has: OpEntryPoint RayGenerationKHR generate
//@ has: OpEntryPoint CallableKHR triple
#include "../case.hlsli"
#include "scene.hlsli"

struct Payload { float4 values; int tag; };
struct Argument { int x; };

[shader("raygeneration")] void generate() {
    if (DispatchRaysIndex().x == 0) return;
    put(DispatchRaysDimensions()); //= 2 1 1
    Payload hit = { 0, 0, 0, 0, 100 }, missed = hit;
    TraceRay(scene, RAY_FLAG_FORCE_OPAQUE, 0xff, 0, 0, 0, upwards(0.5, 1), hit);
    TraceRay(scene, RAY_FLAG_FORCE_OPAQUE, 0xff, 0, 0, 0, upwards(-5, 1), missed);
    put(hit.values); put(hit.tag); //= 0.25 4.0 4.0 4.0 107
    put(missed.values); put(missed.tag); //= -5.0 1.0 0.0 0.5 99
    Argument argument = { hit.tag };
    CallShader(0, argument);
    put(argument.x); //= 321
}
[shader("closesthit")] void closest(inout Payload payload, BuiltInTriangleIntersectionAttributes hit) {
    payload.values = float4(hit.barycentrics.x, RayTCurrent(), ObjectToWorld3x4()[2][3], ObjectToWorld4x3()[3][2]);
    payload.tag += InstanceID() + PrimitiveIndex();
}
[shader("miss")] void miss(inout Payload payload) {
    payload.values = float4(WorldRayOrigin(), RayTMin());
    payload.tag--;
}
[shader("callable")] void triple(inout Argument argument) { argument.x *= 3; }
