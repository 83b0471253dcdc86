// Rule 56: counts, vertices, indices and per-primitive outputs.
//@ run: -T ms_6_5 -E build -fspv-target-env=vulkan1.3 -fspv-extension=SPV_EXT_mesh_shader
//@ has: OpSetMeshOutputsEXT
//@ has: OpExecutionMode OutputVertices=6
//@ has: OpExecutionMode OutputPrimitivesEXT=2
//@ has: OpExecutionMode OutputTrianglesEXT
//@ has: OpVariable Output int[2] Location=1 PerPrimitiveEXT
//@ lacks: OpVariable Output Location=0 PerPrimitiveEXT
//@ run: -T ps_6_5 -E shade -fspv-target-env=vulkan1.3
//@ with: -T ms_6_5 -E build -fspv-target-env=vulkan1.3 -fspv-extension=SPV_EXT_mesh_shader
//@ needs: VK_EXT_mesh_shader
//@ out target0: ~-1.0 5.0 0.0 0.0 | ~-1.0 6.0 0.0 0.0 | ~1.0 5.0 0.0 0.0 | ~1.0 6.0 0.0 0.0
#include "mesh.hlsli"
