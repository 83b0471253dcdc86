//@ run: -fspv-target-env=vulkan1.2
//@ has: OpCapability PhysicalStorageBufferAddresses
//@ has: OpLoad float4 MemoryAccess(ALIGNED) 16
//@ has: OpStore MemoryAccess(ALIGNED) 4
#include "../case.hlsli"

cbuffer Values : register(b1) { uint64_t address; };
MAIN { vk::RawBufferStore<float>(address + 16, vk::RawBufferLoad<float4>(address, 16).y); }
