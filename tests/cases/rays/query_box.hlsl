//@ run: -T cs_6_5 -fspv-target-env=vulkan1.2
//@ needs: VK_KHR_ray_query
#include "../case.hlsli"
#include "scene.hlsli"

uint trace(uint mask) {
    RayQuery<RAY_FLAG_FORCE_OPAQUE> query;
    query.TraceRayInline(scene, 0, mask, upwards(F(8.5), 0.5));
    while (query.Proceed())
        if (query.CandidateType() == CANDIDATE_PROCEDURAL_PRIMITIVE) query.CommitProceduralPrimitiveHit(2.5);
    if (query.CommittedStatus() == COMMITTED_NOTHING) return 0;
    return query.CommittedStatus() * 100 + query.CommittedInstanceID() + query.CommittedRayT() * 4;
}
MAIN { put(trace(U(2u))); put(trace(U(1u))); } //= 219 0
