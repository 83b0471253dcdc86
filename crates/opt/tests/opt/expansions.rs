//! Each function, as the builder simplifies it and as it is expanded, agrees with its definition.

use fastrand::Rng;
use prismc_abi::arithmetic::{self, BinaryOp};
use prismc_abi::{ElementId, Scalar, Shape, TypeId};
use prismc_ir::{Builder, Constant, Math, Op, Rows, evaluate, evaluate_matrix};
use prismc_opt::Target;

use crate::interpret::{INTERFACE, Memory, interpret};
use crate::support::{Fixture, NATIVE, input, output};

const RESULT: ElementId = ElementId(9);
const F3: TypeId = TypeId::of_lanes(Scalar::F32, 3);

/// Keeps only what no expansion exists for.
const BARE: Target = Target {
    lacks: |op, ty| {
        use Math::*;
        match op {
            Op::Math(math) => !matches!(
                math,
                Abs | Min | Max | Saturate | Trunc | Sqrt | Rsqrt | Exp2 | Log2 | Sin | Cos | MatMul | Transpose
            ),
            Op::Binary(op) => op == BinaryOp::Rem && ty.scalar().is_float(),
            _ => true,
        }
    },
    multiplies_powers: true,
    ..NATIVE
};

#[test]
fn float_functions() {
    use Math::*;
    let signed = |random: &mut Rng, _| [0.0, 1.0, -1.0, 2.0, 0.5, random.f64() * 6.0 - 3.0][random.usize(..12).min(5)];
    for math in [Sign, Exp, Tan, Atan, Sinh, Cosh, Tanh, Exponent, Normalize] {
        check(Op::Math(math), F3, &[F3], signed);
    }
    for op in [Op::Math(Step), Op::Math(Cross), Op::Math(Reflect)]
        .into_iter()
        .chain([BinaryOp::Add, BinaryOp::Sub, BinaryOp::Mul].map(Op::Binary))
    {
        check(op, F3, &[F3; 2], signed);
    }
    for math in [Clamp, Mad, Lerp, FaceForward] {
        check(Op::Math(math), F3, &[F3; 3], signed);
    }
    for ty in [TypeId::F32, F3] {
        check(Op::Math(Length), TypeId::F32, &[ty], signed);
        check(Op::Math(Distance), TypeId::F32, &[ty; 2], signed);
    }
    check(Op::Math(Dot), TypeId::F32, &[F3; 2], signed);
    check(Op::Math(Refract), F3, &[F3, F3, TypeId::F32], |random, _| random.f64() * 2.0 - 0.5);
    check(Op::Math(SmoothStep), F3, &[F3; 3], |random, position| random.f64() * [-1.0, 1.0, 2.0][position]);
    for math in [Asin, Acos] {
        check(Op::Math(math), F3, &[F3], |random, _| random.f64() * 2.0 - 1.0);
    }
    let positive = |random: &mut Rng| random.f64() * 4.0 + 0.25;
    for math in [Log, Mantissa] {
        check(Op::Math(math), F3, &[F3], |random, _| positive(random));
    }
    check(
        Op::Math(Pow),
        F3,
        &[F3; 2],
        |random, position| if position == 0 { positive(random) } else { random.i8(-4..9).into() },
    );
    for op in [Op::Math(Atan2), Op::Binary(BinaryOp::Rem), Op::Binary(BinaryOp::Div)] {
        check(
            op,
            F3,
            &[F3; 2],
            |random, position| if position == 0 { signed(random, 0) } else { f64::from(random.i8(-3..3)) + 0.5 },
        );
    }
    check(
        Op::Math(Atan2),
        F3,
        &[F3; 2],
        |random, position| if position == 0 { signed(random, 0) + 0.125 } else { 0.0 },
    );
}

#[test]
fn classes_of_floats() {
    let special =
        |random: &mut Rng, _| [0.0, -1.5, 1e300, f64::NAN, f64::INFINITY, f64::NEG_INFINITY][random.usize(..6)];
    for math in [Math::IsNan, Math::IsInf, Math::IsFinite] {
        for scalar in [Scalar::F16, Scalar::F32, Scalar::F64] {
            check(Op::Math(math), F3.with_scalar(Scalar::Bool), &[F3.with_scalar(scalar)], special);
        }
    }
}

#[test]
fn bit_fields_and_dynamic_lanes() {
    for ty in [TypeId::U32, TypeId::I32, F3.with_scalar(Scalar::I64)] {
        for (offset, width) in [(0, 32), (0, 0), (3, 5), (31, 1), (8, 24), (7, 0)] {
            let operand = |random: &mut Rng, position| {
                [f64::from(random.i32(..)).abs() * 1.9, offset.into(), width.into()][position]
            };
            check(Op::Math(Math::ExtractBits), ty, &[ty, TypeId::U32, TypeId::U32], operand);
            let operands = [ty, ty, TypeId::U32, TypeId::U32];
            check(Op::Math(Math::InsertBits), ty, &operands, |random, position| {
                operand(random, position.saturating_sub(1))
            });
        }
    }
    check(Op::ExtractDynamic, TypeId::F32, &[F3, TypeId::U32], |random, _| random.f64() * 3.0);
    check(Op::InsertDynamic, F3, &[F3, TypeId::F32, TypeId::U32], |random, _| random.f64() * 3.0);
}

#[test]
fn matrices() {
    let number = |random: &mut Rng, _| random.i8(-4..5).into();
    let matrix = |rows, columns| TypeId::of(Scalar::F32, Shape::Matrix(rows, columns));
    let vector = |lanes: u8| TypeId::of_lanes(Scalar::F32, lanes.into());
    for rows in 2..=4 {
        check(Op::Math(Math::Determinant), TypeId::F32, &[matrix(rows, rows)], number);
        for columns in 2..=4 {
            let (ty, product) = (matrix(rows, columns), Op::Math(Math::MatMul));
            check(Op::Math(Math::Transpose), matrix(columns, rows), &[ty], number);
            check(product, vector(columns), &[vector(rows), ty], number);
            check(product, vector(rows), &[ty, vector(columns)], number);
            check(product, matrix(rows, 3), &[ty, matrix(columns, 3)], number);
        }
    }
}

/// `number` gives a lane of the operand at a position. Operands are at random inputs or constants, varied or not.
fn check(op: Op, ty: TypeId, types: &[TypeId], number: impl Fn(&mut Rng, usize) -> f64) {
    let (mut fixture, mut random) = (Fixture::new(), Rng::with_seed(1));
    for _ in 0..60 {
        let (mut builder, mut memory, mut operands, mut values) =
            (Builder::default(), Memory::new(), Vec::new(), Vec::new());
        for (position, &ty) in types.iter().enumerate() {
            let uniform = random.bool().then(|| number(&mut random, position));
            let mut lane = |_| {
                arithmetic::convert(
                    Scalar::F64,
                    ty.scalar(),
                    uniform.unwrap_or_else(|| number(&mut random, position)).to_bits(),
                )
            };
            let rows: Rows = (0..ty.shape().rows())
                .map(|_| Constant::from_fn(TypeId::of_lanes(ty.scalar(), ty.lanes()), &mut lane))
                .collect();
            memory.extend(places(position as u32, ty).zip(rows.clone()));
            let parts: Vec<_> = rows.iter().map(|&row| builder.constant(row)).collect();
            let is_constant = random.u8(..3) == 0;
            values.push(if is_constant {
                builder.op(Op::Construct, ty, &parts)
            } else {
                input(&mut builder, ElementId(position as u32), ty)
            });
            operands.push(rows);
        }
        let expected = match op {
            Op::Math(math) if types.iter().any(|ty| ty.is_matrix()) => {
                evaluate_matrix(math, &operands[0], operands.get(1).map_or(&[], |rows| rows))
            }
            _ => evaluate(op, ty, &operands.iter().map(|rows| rows[0]).collect::<Vec<_>>()).into_iter().collect(),
        };
        let result = builder.op(op, ty, &values);
        output(&mut builder, RESULT, result);
        builder.effect(Op::Return, &[]);
        let function = fixture.optimise(builder.function, &BARE);
        interpret(&function, &mut memory);
        let found: Vec<_> = places(RESULT.0, ty).map(|place| memory[&place]).collect();
        let agrees = found.len() == expected.len()
            && found.iter().zip(&expected).all(|(found, expected)| is_near(found, expected));
        assert!(agrees, "{op:?} of {operands:?} is {expected:?}, not {found:?}\n{function}");
    }
}

fn places(element: u32, ty: TypeId) -> impl Iterator<Item = Vec<u64>> {
    (0..ty.shape().rows())
        .map(move |row| [INTERFACE, element.into()].into_iter().chain(ty.is_matrix().then_some(row.into())).collect())
}

fn is_near(found: &Constant, expected: &Constant) -> bool {
    // The polynomial for the arc cosine is good to about this much.
    const TOLERANCE: f64 = 1e-4;
    let is_near = |(&found, &expected): (&u64, &u64)| {
        let [found, expected] = [found, expected].map(|bits| arithmetic::to_float(Scalar::F32, bits));
        (found - expected).abs() <= TOLERANCE * expected.abs().max(1.0) || found.is_nan() && expected.is_nan()
    };
    found == expected || found.ty.scalar() == Scalar::F32 && found.used().iter().zip(expected.used()).all(is_near)
}
