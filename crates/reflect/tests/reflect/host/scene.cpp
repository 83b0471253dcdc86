// Prints the words of each buffer of scene.hlsl, a line for each.
#include <cstdio>
#include <cstring>

#include "scene.h"
#include "scene.hpp"

template <class T> void print(const T &buffer) {
    uint32_t words[sizeof buffer / 4];
    std::memcpy(words, &buffer, sizeof buffer);
    for (uint32_t word : words) std::printf("0x%x ", word);
    std::printf("\n");
}

int main() {
    static_assert(scene::RESULTS_BINDING == SCENE_RESULTS_BINDING && scene::THREADS_X == 1, "constants");
    scene::Scene s = {};
    s.match = 1;
    s.self[2] = 2;
    s.by_columns[2].value[0] = 3;
    s.by_columns[1].value[2] = 4;
    s.by_rows[1].value[2] = 5;
#ifdef direct3d
    s.weights_first[1].value = 6;
    s.weights_last = 7;
#else
    s.weights[1].value = 6;
    s.weights[2].value = 7;
#endif
    s.after_weights = 8;
    s.is_lit = 1;
    s.sun.type = 10;
    s.lights[1].position[1] = 11;
    s.lights[1].cone[0].value[1] = 12;
    s.halves[1] = 0x4a80;
    s.wide = 14;
    s.requires_[1] = 15;
    print(s);

    scene_Particle particles[2] = {};
    particles[1].position[2] = 16;
    particles[1].is_alive = 1;
    particles[1].frame[2][1] = 18;
    particles[1].age = 19;
    print(particles);

    scene::points_Element points[2] = {};
    points[1].value[1] = 20;
    print(points);
}
