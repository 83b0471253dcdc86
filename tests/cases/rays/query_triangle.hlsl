//@ run: -T cs_6_5 -fspv-target-env=vulkan1.2
//@ needs: VK_KHR_ray_query
//@ has: OpCapability RayQueryKHR
#include "../case.hlsli"
#include "scene.hlsli"

MAIN {
    RayQuery<RAY_FLAG_NONE> query;
    query.TraceRayInline(scene, RAY_FLAG_SKIP_PROCEDURAL_PRIMITIVES, 0xff, upwards(F(0.5), 1));
    while (query.Proceed()) {
        put(query.CandidateType() == CANDIDATE_NON_OPAQUE_TRIANGLE); put(query.CandidateTriangleRayT()); //= 1 4.0
        put(query.CandidateInstanceID()); put(query.CandidateObjectRayOrigin()); //= 7 | 0.25 0.5 -2.0
        query.CommitNonOpaqueTriangleHit();
    }
    put(query.CommittedStatus() == COMMITTED_TRIANGLE_HIT); put(query.CommittedRayT()); //= 1 4.0
    put(query.CommittedTriangleBarycentrics()); put(query.CommittedInstanceIndex()); //= 0.25 0.5 0
    put(query.CommittedObjectToWorld3x4()[2]); put(query.CommittedWorldToObject4x3()[3]); //= 0.0 0.0 2.0 4.0 | 0.0 0.0 -2.0
    put(query.WorldRayOrigin()); put(query.RayTMin()); put(query.RayFlags()); //= 0.5 1.0 0.0 | 0.5 0x200
}
