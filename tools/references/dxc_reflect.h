// Prints all that ID3D12ShaderReflection and ID3D12LibraryReflection say of an interface, one fact a line.
// Enumerations are printed as the numbers of d3dcommon.h.
#ifndef _WIN32
#define interface struct
#define __RPCNDR_H_VERSION__ 500
#endif
#include <d3d12shader.h>

static const GUID shaderReflection{0x5a58797d, 0xa72c, 0x478d, {0x8b, 0xa2, 0xef, 0xc6, 0xb0, 0xef, 0xe8, 0x8e}};
static const GUID libraryReflection{0x8e349d19, 0x54db, 0x4a56, {0x9d, 0xc9, 0x11, 0x9d, 0x87, 0xbd, 0xb8, 0x04}};

static void printType(ID3D12ShaderReflectionType *type, const std::string &path) {
  D3D12_SHADER_TYPE_DESC t{};
  type->GetDesc(&t);
  printf("  member %s name=%s offset=%u class=%d type=%d rows=%u columns=%u elements=%u\n", path.c_str(),
         t.Name ? t.Name : "", t.Offset, t.Class, t.Type, t.Rows, t.Columns, t.Elements);
  for (UINT i = 0; i < t.Members; i++) printType(type->GetMemberTypeByIndex(i), path + "." + type->GetMemberTypeName(i));
}

// `owner` is a shader or a library's function, and `counts` its description.
template <class Owner, class Counts> static void printResources(Owner *owner, const Counts &counts) {
  for (UINT i = 0; i < counts.BoundResources; i++) {
    D3D12_SHADER_INPUT_BIND_DESC b{};
    owner->GetResourceBindingDesc(i, &b);
    printf("resource %s type=%d dimension=%d space=%d slot=%d count=%u flags=%u returns=%d samples=%d\n", b.Name, b.Type,
           b.Dimension, (int)b.Space, (int)b.BindPoint, b.BindCount, b.uFlags, b.ReturnType, (int)b.NumSamples);
  }
  for (UINT i = 0; i < counts.ConstantBuffers; i++) {
    auto *buffer = owner->GetConstantBufferByIndex(i);
    D3D12_SHADER_BUFFER_DESC b{};
    if (FAILED(buffer->GetDesc(&b))) continue;
    printf("buffer %s type=%d size=%u flags=%u\n", b.Name, b.Type, b.Size, b.uFlags);
    for (UINT j = 0; j < b.Variables; j++) {
      D3D12_SHADER_VARIABLE_DESC v{};
      buffer->GetVariableByIndex(j)->GetDesc(&v);
      printf("  variable %s offset=%u size=%u flags=%u\n", v.Name, v.StartOffset, v.Size, v.uFlags);
      printType(buffer->GetVariableByIndex(j)->GetType(), v.Name);
    }
  }
}

static void printShader(ID3D12ShaderReflection *r) {
  D3D12_SHADER_DESC d{};
  UINT x = 0, y = 0, z = 0;
  r->GetDesc(&d);
  r->GetThreadGroupSize(&x, &y, &z);
  printf("shader version=0x%x instructions=%u threads=%u,%u,%u requires=0x%llx samples=%d\n", d.Version,
         d.InstructionCount, x, y, z, (unsigned long long)r->GetRequiresFlags(), r->IsSampleFrequencyShader());
  printf("geometry input=%d output=%d vertices=%u instances=%u\n", d.InputPrimitive, d.GSOutputTopology,
         d.GSMaxOutputVertexCount, d.cGSInstanceCount);
  printf("tessellation points=%u output=%d partitioning=%d domain=%d\n", d.cControlPoints, d.HSOutputPrimitive,
         d.HSPartitioning, d.TessellatorDomain);
  D3D12_SIGNATURE_PARAMETER_DESC p{};
  auto parameter = [&](const char *kind) {
    printf("%s %s%u register=%d system=%d type=%d mask=0x%x rw=0x%x stream=%u precision=%d\n", kind, p.SemanticName,
           p.SemanticIndex, (int)p.Register, p.SystemValueType, p.ComponentType, p.Mask, p.ReadWriteMask, p.Stream,
           p.MinPrecision);
  };
  for (UINT i = 0; i < d.InputParameters; i++) r->GetInputParameterDesc(i, &p), parameter("input");
  for (UINT i = 0; i < d.OutputParameters; i++) r->GetOutputParameterDesc(i, &p), parameter("output");
  for (UINT i = 0; i < d.PatchConstantParameters; i++) r->GetPatchConstantParameterDesc(i, &p), parameter("patch");
  printResources(r, d);
}

static void printLibrary(ID3D12LibraryReflection *r) {
  D3D12_LIBRARY_DESC library{};
  r->GetDesc(&library);
  for (UINT i = 0; i < library.FunctionCount; i++) {
    D3D12_FUNCTION_DESC d{};
    r->GetFunctionByIndex(i)->GetDesc(&d);
    printf("function %s version=0x%x requires=0x%llx\n", d.Name + (*d.Name == 1), d.Version,
           (unsigned long long)d.RequiredFeatureFlags);
    printResources(r->GetFunctionByIndex(i), d);
  }
}

static int reflect(IDxcUtils *utils, const std::string &container) {
  DxcBuffer buffer{container.data(), container.size(), 0};
  IUnknown *r = nullptr;
  if (SUCCEEDED(utils->CreateReflection(&buffer, shaderReflection, (void **)&r))) printShader((ID3D12ShaderReflection *)r);
  else if (SUCCEEDED(utils->CreateReflection(&buffer, libraryReflection, (void **)&r))) printLibrary((ID3D12LibraryReflection *)r);
  else return fail("DXC cannot reflect the container");
  r->Release();
  return 0;
}
