// Rule 57: the payload is written back before IgnoreHit and AcceptHitAndEndSearch, which do not return.
//@ run: -T lib_6_3 -fspv-target-env=vulkan1.2
//@ needs: VK_KHR_ray_tracing_pipeline
//@ has: OpIgnoreIntersectionKHR
//@ has: OpTerminateRayKHR
//@ has: OpReportIntersectionKHR
#include "../case.hlsli"
#include "scene.hlsli"

struct Payload { int accept; int trail; float2 found; };
struct Attributes { float2 mark; };

[shader("raygeneration")] void generate() {
    for (int accept = 0; accept < 2; accept++) {
        Payload payload = { accept, 0, 0, 0 };
        TraceRay(scene, RAY_FLAG_NONE, 0xff, 0, 0, 0, upwards(8.5, 0.25), payload);
        put(payload.trail); put(payload.found); //= 13 0.0 0.0 | 12 0.25 2.5
    }
}
[shader("intersection")] void intersect() {
    Attributes attributes = { ObjectRayOrigin().xy };
    ReportHit(2.5, 5, attributes);
}
[shader("anyhit")] void judge(inout Payload payload, Attributes attributes) {
    payload.trail = 1;
    if (payload.accept && HitKind() == 5) AcceptHitAndEndSearch();
    IgnoreHit();
    payload.trail = 9;
}
[shader("closesthit")] void closest(inout Payload payload, Attributes attributes) {
    payload.trail = payload.trail * 10 + 2;
    payload.found = float2(attributes.mark.y, RayTCurrent());
}
[shader("miss")] void miss(inout Payload payload) { payload.trail = payload.trail * 10 + 3; }
