// The harness's scene: a triangle (instance 0, id 7, mask 1) scaled by 2 at z = 4, and a unit box (instance 1, id 9,
// mask 2) at x = 8, z = 2. Neither is opaque.
RaytracingAccelerationStructure scene : register(t0);

RayDesc upwards(float x, float y) {
    RayDesc ray = { x, y, 0, 0.5, 0, 0, 1, 100 };
    return ray;
}
