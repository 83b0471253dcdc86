//! What running cannot show: which instructions remain, their flags, and errors.

use prismc_abi::arithmetic::BinaryOp;
use prismc_abi::{ElementId, ResourceId, Scalar, Shape, TypeId};
use prismc_ir::{Barrier, Builder, Constant, Flags, Function, Hint, Math, Op, Value, VariableId, evaluate};

use crate::support::{Fixture, NATIVE, input, live, output};

const F4: TypeId = TypeId::of_lanes(Scalar::F32, 4);

#[test]
fn lanes_written_one_at_a_time_become_one_instruction() {
    let mut builder = Builder::default();
    let (source, mut target) = (input(&mut builder, ElementId(0), F4), builder.bits(F4, 0));
    for lane in 0..4 {
        let scalar = builder.lane(source, 3 - lane);
        target = builder.op(Op::Insert(lane as u8), F4, &[target, scalar]);
    }
    assert_eq!(builder.swizzle(target, &[3, 2, 1, 0]), source);
    assert_eq!(work(&finish(builder, target)), [Op::Load, Op::Shuffle([3, 2, 1, 0])]);
}

#[test]
fn a_matrix_made_of_its_own_rows_is_itself() {
    let (mut builder, ty) = (Builder::default(), TypeId::of(Scalar::F32, Shape::Matrix(2, 4)));
    let matrix = input(&mut builder, ElementId(0), ty);
    let [first, second] = [0, 1].map(|row| builder.op(Op::Extract(row), F4, &[matrix]));
    assert_eq!(builder.op(Op::Construct, ty, &[first, second]), matrix);
    assert_ne!(builder.op(Op::Construct, ty, &[second, first]), matrix);
}

#[test]
fn unread_lanes_and_unread_locals_keep_nothing_alive() {
    let (mut fixture, mut builder) = (Fixture::new(), Builder::default());
    let x = input(&mut builder, ElementId(0), TypeId::F32);
    let [sine, cosine] = [Math::Sin, Math::Cos].map(|math| builder.math(math, &[x]));
    let pair = builder.vector(&[sine, cosine]);
    let roots = builder.math(Math::Sqrt, &[pair]);
    let (root, bits) = (builder.lane(roots, 1), builder.convert(sine, Scalar::U32));
    let cell = local_cell(&mut builder, &fixture, bits);
    builder.effect(Op::Store, &[cell, bits]);
    output(&mut builder, ElementId(1), root);
    builder.effect(Op::Return, &[]);
    let function = fixture.optimise(builder.function, &NATIVE);
    assert_eq!(work(&function), [Op::Load, Op::Math(Math::Cos), Op::Construct, Op::Math(Math::Sqrt), Op::Extract(1)]);
    assert_eq!(function.live[roots.index()], 0b10);
}

#[test]
fn a_read_is_reused_only_until_something_may_change_it() {
    let (fixture, mut builder) = (Fixture::new(), Builder::default());
    let index = input(&mut builder, ElementId(0), TypeId::U32);
    let [first, second] = [0, 1].map(|resource| {
        let handle = builder.op(Op::Handle(ResourceId(resource)), fixture.buffer, &[]);
        builder.op(Op::BufferElement, TypeId::U32, &[handle, index])
    });
    let local = local_cell(&mut builder, &fixture, index);
    let writes = [
        (Op::Store, [local, index], true),
        (Op::Store, [second, index], false),
        (Op::Barrier(Barrier::DEVICE), [Value::NONE; 2], false),
    ];
    for (op, operands, is_reused) in writes {
        let before = builder.op(Op::Load, TypeId::U32, &[first]);
        builder.effect(op, &operands);
        assert_eq!(builder.op(Op::Load, TypeId::U32, &[first]) == before, is_reused, "{op:?}");
    }
}

#[test]
fn strict_code_keeps_its_arithmetic_and_precise_spreads_backwards() {
    let mut builder = Builder::default();
    let (x, zero) = (input(&mut builder, ElementId(0), TypeId::F32), builder.bits(TypeId::F32, 0));
    assert_eq!(builder.binary(BinaryOp::Mul, x, zero), zero);
    builder.function.is_strict = true;
    let product = builder.binary(BinaryOp::Mul, x, zero);
    let sum = builder.binary(BinaryOp::Add, product, x);
    builder.mark_precise(sum);
    let loose = builder.binary(BinaryOp::Sub, sum, x);
    let function = finish(builder, loose);
    assert_eq!([product, sum, loose].map(|value| function[value].flags.contains(Flags::PRECISE)), [true, true, false]);
}

#[test]
fn a_non_uniform_index_reaches_its_handle_through_arithmetic_and_a_merge() {
    let (mut fixture, mut builder) = (Fixture::new(), Builder::default());
    let index = input(&mut builder, ElementId(0), TypeId::U32);
    let varying = builder.op(Op::NonUniform, TypeId::U32, &[index]);
    let doubled = builder.binary(BinaryOp::Add, varying, varying);
    let merged = choose(&mut builder, |builder, arm| {
        builder.op(Op::Handle(ResourceId(0)), fixture.buffer, &[[doubled, index][arm]])
    });
    let plain = builder.op(Op::Handle(ResourceId(1)), fixture.buffer, &[index]);
    let function = count_with(&mut fixture, builder, &[merged, plain]);
    assert_eq!([merged, plain].map(|handle| function[handle].flags.contains(Flags::NON_UNIFORM)), [true, false]);
    assert!(!fixture.diagnostics.has_errors());
}

#[test]
fn a_choice_between_resources_is_an_error_only_when_it_is_used() {
    for is_used in [false, true] {
        let (mut fixture, mut builder) = (Fixture::new(), Builder::default());
        let merged =
            choose(&mut builder, |builder, arm| builder.op(Op::Handle(ResourceId(arm as u32)), fixture.buffer, &[]));
        count_with(&mut fixture, builder, &[merged][..is_used.into()]);
        let labels: Vec<_> =
            fixture.diagnostics.iter().flat_map(|error| &error.labels).map(|label| &label.text[..]).collect();
        assert_eq!(labels, ["it may be `a` here", "or `b` here"][..2 * usize::from(is_used)]);
    }
}

#[test]
fn a_resource_that_is_never_assigned_is_an_error() {
    let (mut fixture, mut builder) = (Fixture::new(), Builder::default());
    let handle = builder.op(Op::Nop, fixture.buffer, &[]);
    count_with(&mut fixture, builder, &[handle]);
    assert_eq!(fixture.diagnostics.iter().map(|error| error.code).collect::<Vec<_>>(), ["unassigned-resource"]);
}

#[test]
fn a_few_early_returns_become_selects_and_very_many_stay_flat() {
    let early_returns = |count| {
        let (mut builder, mut rows, mut merged) = (Builder::default(), Vec::new(), Vec::new());
        let x = input(&mut builder, ElementId(0), TypeId::U32);
        let block = builder.begin(Op::Block, Value::NONE);
        for bound in 1..=count {
            rows.push(builder.uint(bound));
            let is_below = builder.binary(BinaryOp::Less, x, rows[rows.len() - 1]);
            let test = builder.begin(Op::If(Hint::None), is_below);
            builder.edge(Op::Exit, block);
            builder.arm(Op::Else, Value::NONE);
            builder.edge(Op::Exit, test);
            builder.end(&[], &mut merged);
        }
        rows.push(x);
        builder.edge(Op::Exit, block);
        builder.end(&rows, &mut merged);
        work(&finish(builder, merged[0]))
    };
    let less = Op::Binary(BinaryOp::Less);
    assert_eq!(early_returns(2), [Op::Load, less, less, Op::Select, Op::Select]);
    let many = early_returns(20_000);
    assert_eq!(many[..4], [Op::Load, Op::Switch(Hint::None), Op::Case, less]);
    assert_eq!(many.len(), 6 * 20_000 + 6);
}

#[test]
fn constants_have_their_direct3d_values() {
    let float = |number: f32| Constant::from_fn(TypeId::F32, |_| number.to_bits().into());
    let uint = |number: u32| Constant::from_fn(TypeId::U32, |_| number.into());
    let int = |number: i32| Constant { ty: TypeId::I32, ..uint(number as u32) };
    let bytes = Constant { ty: TypeId::of_lanes(Scalar::I32, 4), lanes: [300, 0xffff_fe00, 5, 0xffff_ffff] };
    let cases: [(Math, &[Constant], Constant); 15] = [
        (Math::Frac, &[float(-0.25)], float(0.75)),
        (Math::Round, &[float(2.5)], float(2.0)),
        (Math::Min, &[float(f32::NAN), float(3.0)], float(3.0)),
        (Math::Saturate, &[float(f32::NAN)], float(0.0)),
        (Math::Step, &[float(1.0), float(1.0)], float(1.0)),
        (Math::FirstBitHigh, &[int(-256)], uint(7)),
        (Math::FirstBitHigh, &[int(-1)], uint(u32::MAX)),
        (Math::FirstBitLow, &[uint(0)], uint(u32::MAX)),
        (Math::ReverseBits, &[uint(3)], uint(0xc000_0000)),
        (Math::ExtractBits, &[int(0x70), uint(4), uint(3)], int(-1)),
        (Math::F32ToF16, &[float(-2.0)], uint(0xc000)),
        (Math::F16ToF32, &[uint(0x1234_3c00)], float(1.0)),
        (Math::Msad, &[uint(0x0005_0a01), uint(0x0907_0101), uint(100)], uint(111)),
        (Math::Dot4Add, &[uint(0x02ff), uint(0x0304), int(10)], int(12)),
        (Math::PackClampSigned, &[bytes], uint(0xff05_807f)),
    ];
    for (math, operands, expected) in cases {
        assert_eq!(evaluate(Op::Math(math), expected.ty, operands), Some(expected), "{math:?}");
    }
}

/// Optimises a function that ends by writing `value`.
fn finish(mut builder: Builder, value: Value) -> Function {
    output(&mut builder, ElementId(9), value);
    builder.effect(Op::Return, &[]);
    Fixture::new().optimise(builder.function, &NATIVE)
}

/// Optimises a function that ends by using `handles`.
fn count_with(fixture: &mut Fixture, mut builder: Builder, handles: &[Value]) -> Function {
    for &handle in handles {
        builder.op(Op::IncrementCounter, TypeId::U32, &[handle]);
    }
    builder.effect(Op::Return, &[]);
    fixture.optimise(builder.function, &NATIVE)
}

/// The live operations, but for what `finish` adds and the addresses of inputs.
fn work(function: &Function) -> Vec<Op> {
    let mut ops: Vec<_> =
        live(function).map(|(_, inst)| inst.op).filter(|op| !matches!(op, Op::Interface(_))).collect();
    ops.truncate(ops.len() - 2);
    ops
}

fn local_cell(builder: &mut Builder, fixture: &Fixture, index: Value) -> Value {
    let array = builder.op(Op::Variable(VariableId(0)), fixture.array, &[]);
    builder.op(Op::Element, TypeId::U32, &[array, index])
}

/// Merges what the two arms of a branch make.
fn choose(builder: &mut Builder, make: impl Fn(&mut Builder, usize) -> Value) -> Value {
    let condition = input(builder, ElementId(8), TypeId::BOOL);
    let (region, mut merged) = (builder.begin(Op::If(Hint::Keep), condition), Vec::new());
    let first = make(builder, 0);
    builder.edge(Op::Exit, region);
    builder.arm(Op::Else, Value::NONE);
    let second = make(builder, 1);
    builder.edge(Op::Exit, region);
    builder.end(&[first, second], &mut merged);
    merged[0]
}
