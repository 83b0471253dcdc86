// Reads back, in order, what the host programs beside this file write: 1, 2, 3 and so on.
struct Light { float3 position; uint type; float2 cone[2]; };
struct Particle { float3 position; bool is_alive; float2x3 frame; uint16_t age; };

cbuffer Scene : register(b0) {
    float match;
    float3 self;
    float3x3 by_columns;
    row_major float2x3 by_rows;
    float weights[3];
    int after_weights;
    bool is_lit;
    Light sun;
    Light lights[2];
    uint4 unread;
    float16_t2 halves;
    double wide;
    int64_t2 requires;
};
StructuredBuffer<Particle> particles : register(t0);
StructuredBuffer<float3> points : register(t1);
RWStructuredBuffer<float> results : register(u0);

[numthreads(1, 1, 1)]
void main() {
    float all[] = {
        match, self.z, by_columns[0][2], by_columns[2][1], by_rows[1][2], weights[1], weights[2], after_weights,
        is_lit ? 9 : 0, sun.type, lights[1].position.y, lights[1].cone[0].y, halves.y, (float)wide, (float)requires.y,
        particles[1].position.z, particles[1].is_alive ? 17 : 0, particles[1].frame[1][2], particles[1].age, points[1].y
    };
    for (uint at = 0; at < 20; at++)
        results[at] = all[at];
}
