// Rule 56: DispatchMesh ends the shader and hands on its payload.
//@ run: -T as_6_5 -E amplify -fspv-target-env=vulkan1.3 -fspv-extension=SPV_EXT_mesh_shader
//@ has: OpEmitMeshTasksEXT
//@ has: OpVariable TaskPayloadWorkgroupEXT
//@ run: -T ps_6_5 -E shade -fspv-target-env=vulkan1.3
//@ with: -T as_6_5 -E amplify -fspv-target-env=vulkan1.3 -fspv-extension=SPV_EXT_mesh_shader
//@ with: -T ms_6_5 -E build -DPAYLOAD -fspv-target-env=vulkan1.3 -fspv-extension=SPV_EXT_mesh_shader
//@ needs: VK_EXT_mesh_shader
//@ out target0: ~-1.0 70.0 0.0 0.0 | ~-1.0 71.0 0.0 0.0 | ~1.0 70.0 0.0 0.0 | ~1.0 71.0 0.0 0.0
#include "mesh.hlsli"
