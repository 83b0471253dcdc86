use prismc_abi::{Access, ObjectKind, Scalar, ShaderModel, Shape, Type};

use super::*;

/// Resolves `name` on types as HLSL spells them, and spells the parameters and the result, or the refusal.
fn resolve(object: Option<Object>, name: &str, arguments: &str, options: &Options) -> String {
    let (mut types, symbols) = (Types::default(), Interner::default());
    let sampler = Object { kind: ObjectKind::SamplerState, access: Access::Read, element: TypeId::VOID, count: 0 };
    let sampler = types.intern(Type::Object(sampler));
    let parse = |text: &str| match text {
        "1" => TypeId::of_scalar(Scalar::LiteralInt),
        "1.0" => TypeId::of_scalar(Scalar::LiteralFloat),
        _ => numeric_types().chain([sampler]).find(|&ty| types.name(ty, &symbols) == text).expect("a known type"),
    };
    let arguments: Vec<_> = arguments.split_whitespace().map(parse).collect();
    let call = Call {
        object,
        arguments: &arguments,
        template: None,
        ray_desc: TypeId::ERROR,
        types: &types,
        symbols: &symbols,
        options,
    };
    match lookup(object.map_or(Scope::Global, Scope::Object), name).expect("a known name").resolve(&call) {
        Ok(Signature { parameters, result, .. }) => {
            let parameters: Vec<_> =
                parameters[..arguments.len()].iter().map(|it| types.name(it.0, &symbols)).collect();
            format!("{} -> {}", parameters.join(" "), types.name(result, &symbols))
        }
        Err(refusal) => format!("{}; {}", refusal.message, refusal.help.unwrap_or_default()),
    }
}

fn numeric_types() -> impl Iterator<Item = TypeId> {
    let matrices = (1..=4).flat_map(|rows| (1..=4).map(move |columns| Shape::Matrix(rows, columns)));
    let shapes = [Shape::Scalar].into_iter().chain((1..=4).map(Shape::Vector)).chain(matrices);
    shapes.flat_map(|shape| Scalar::ALL.map(|scalar| TypeId::of(scalar, shape)))
}

#[test]
fn functions_deduce_as_dxc_does() {
    for (name, arguments, expected) in [
        ("lerp", "float4 float3 1.0", "float3 float3 float3 -> float3"),
        ("max", "min16float int", "min16float min16float -> min16float"),
        ("max", "half min16float", "float float -> float"),
        ("max", "int uint2", "uint2 uint2 -> uint2"),
        ("max", "bool bool", "float float -> float"),
        ("pow", "half2 1", "half2 half2 -> half2"),
        ("sqrt", "double", "float -> float"),
        ("normalize", "int", "float1 -> float1"),
        ("firstbithigh", "int64_t2", "int64_t2 -> uint2"),
        ("mul", "float3 float2x2", "float2 float2x2 -> float2"),
        ("mul", "float3x4 int3", "float3x3 float3 -> float3"),
        ("mul", "float1 float3", "float1 float1 -> float"),
        ("determinant", "float3x2", "float2x2 -> float"),
        ("InterlockedMin", "uint int", "uint uint -> void"),
        ("asuint", "bool", "`asuint` does not take `bool` as argument 1"),
        ("max", "float2x2 float2", "`max` does not take `float2` as argument 2"),
        ("cross", "float3 float2", "`cross` does not take `float2` as argument 2; it takes `(T3, T3)`"),
        ("clamp", "float float", "`clamp` does not take 2 arguments"),
    ] {
        let found = resolve(None, name, arguments, &Options::default());
        assert!(found.starts_with(expected), "{name}({arguments}): {found}");
    }
}

#[test]
fn methods_follow_their_object() {
    use ObjectKind::*;
    for (kind, name, arguments, expected) in [
        (Texture2DArray, "Sample", "SamplerState float4 1", "SamplerState float3 int2 -> float"),
        (TextureCube, "Sample", "SamplerState float3 1", "SamplerState float3 float -> float"),
        (Texture2D, "GatherRed", "SamplerState float2", "SamplerState float2 -> float4"),
        (Texture3D, "Load", "uint4", "int4 -> float"),
        (TextureCubeArray, "GetDimensions", "uint uint uint", "uint uint uint -> void"),
        (Texture2D, "Load", "int2", "`Load` does not take `int2` as argument 1; it takes `(int3[, int2[, out uint]])`"),
    ] {
        let object = Object { kind, access: Access::Read, element: TypeId::F32, count: 0 };
        assert_eq!(resolve(Some(object), name, arguments, &Options::default()), expected);
    }
}

#[test]
fn only_direct3d_asks_for_a_shader_model() {
    let options = Options { model: ShaderModel(6, 0), ..Options::default() };
    assert_eq!(resolve(None, "WaveMatch", "int", &options), "`WaveMatch` needs shader model 6.5; ");
    assert_eq!(resolve(None, "WaveMatch", "int", &Options { spirv: true, ..options }), "int -> uint4");
}

#[test]
fn combining_is_commutative() {
    for left in Scalar::ALL {
        for right in Scalar::ALL {
            assert_eq!(combine(left, right), combine(right, left));
        }
    }
}

#[test]
fn tables_fit_names_and_keep_overloads_together() {
    for table in TABLES {
        assert!(table.len() <= 1 << u8::BITS);
        let mut names: Vec<_> = table.iter().map(|row| row.name).collect();
        names.dedup();
        let runs = names.len();
        names.sort_unstable();
        names.dedup();
        assert_eq!(names.len(), runs);
    }
}
