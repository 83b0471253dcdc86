//! The value of each pure operation on constants, for the folder and the interpreter alike.

use prismc_abi::arithmetic::{self, BinaryOp, from_float, from_integer, to_float, to_integer};
use prismc_abi::{Scalar, TypeId};
use smallvec::SmallVec;

use crate::{Constant, Math, Op};

/// The rows of a matrix, or a vector or a scalar alone.
pub type Rows = SmallVec<[Constant; 4]>;

impl Constant {
    #[inline]
    pub fn from_fn(ty: TypeId, mut lane: impl FnMut(usize) -> u64) -> Self {
        let count = ty.lanes() as usize;
        Self { ty, lanes: std::array::from_fn(|at| if at < count { lane(at) } else { 0 }) }
    }

    /// The lanes that the type has.
    #[inline]
    pub fn used(&self) -> &[u64] {
        &self.lanes[..self.ty.lanes() as usize]
    }

    /// The bits that every lane has, if they agree.
    #[inline]
    pub fn uniform(&self) -> Option<u64> {
        self.used().iter().all(|&lane| lane == self.lanes[0]).then_some(self.lanes[0])
    }

    /// A scalar serves every lane.
    fn lane(&self, lane: usize) -> u64 {
        self.lanes[if self.ty.lanes() == 1 { 0 } else { lane }]
    }

    fn float(&self, lane: usize) -> f64 {
        to_float(self.ty.scalar(), self.lane(lane))
    }

    fn integer(&self, lane: usize) -> i128 {
        to_integer(self.ty.scalar(), self.lane(lane))
    }
}

/// The result, of type `ty`, of an operation on scalars and vectors. `None` if it depends on more than its operands.
pub fn evaluate(op: Op, ty: TypeId, args: &[Constant]) -> Option<Constant> {
    let first = args.first()?;
    let from = first.ty.scalar();
    // An index that is out of range has no defined result.
    let position = |index: &Constant| index.lanes[0].min(u64::from(first.ty.lanes()) - 1) as usize;
    let insert =
        |target: usize| Constant::from_fn(ty, |at| if at == target { args[1].lanes[0] } else { first.lanes[at] });
    Some(match op {
        Op::Construct => {
            let mut lanes = args.iter().flat_map(Constant::used);
            Constant::from_fn(ty, |_| *lanes.next().expect("the parts fill the vector"))
        }
        Op::Extract(lane) => Constant::from_fn(ty, |_| first.lanes[lane as usize]),
        Op::ExtractDynamic => Constant::from_fn(ty, |_| first.lanes[position(&args[1])]),
        Op::Insert(lane) => insert(lane.into()),
        Op::InsertDynamic => insert(position(&args[2])),
        Op::Shuffle(picks) => Constant::from_fn(ty, |at| args[picks[at] as usize / 4].lanes[picks[at] as usize % 4]),
        Op::Unary(op) => Constant::from_fn(ty, |at| arithmetic::unary(op, from, first.lanes[at])),
        Op::Binary(op) => Constant::from_fn(ty, |at| arithmetic::binary(op, from, first.lanes[at], args[1].lane(at))),
        Op::Scale => return evaluate(Op::Binary(BinaryOp::Mul), ty, args),
        Op::Select => Constant::from_fn(ty, |at| args[if first.lane(at) != 0 { 1 } else { 2 }].lanes[at]),
        Op::Convert => Constant::from_fn(ty, |at| arithmetic::convert(from, ty.scalar(), first.lanes[at])),
        Op::Bitcast => bitcast(ty, first),
        Op::NonUniform => *first,
        Op::Math(math) => return function(math, ty, args),
        _ => return None,
    })
}

/// `MatMul`, `Transpose` or `Determinant`. Only the first has a `right`.
pub fn evaluate_matrix(math: Math, left: &[Constant], right: &[Constant]) -> Rows {
    let scalar = left[0].ty.scalar();
    let vector = |lanes: usize, lane: &dyn Fn(usize) -> f64| floats(TypeId::of_lanes(scalar, lanes as u32), lane);
    match (math, right) {
        (Math::Transpose, _) => {
            (0..left[0].used().len()).map(|at| vector(left.len(), &|row| left[row].float(at))).collect()
        }
        (Math::Determinant, _) => [vector(1, &|_| determinant(left, 0))].into_iter().collect(),
        (_, [column]) => [vector(left.len(), &|row| dot(&left[row], column))].into_iter().collect(),
        _ => {
            let product = |row: &Constant, at| (0..right.len()).map(|k| row.float(k) * right[k].float(at)).sum();
            left.iter().map(|row| vector(right[0].used().len(), &|at| product(row, at))).collect()
        }
    }
}

/// Of the rows without the columns in the mask `struck`.
fn determinant(rows: &[Constant], struck: u32) -> f64 {
    let Some((row, rest)) = rows.split_first() else { return 1.0 };
    let columns = (0..row.used().len()).filter(|column| struck >> column & 1 == 0);
    let term = |(column, sign): (usize, f64)| sign * row.float(column) * determinant(rest, struck | 1 << column);
    columns.zip([1.0, -1.0, 1.0, -1.0]).map(term).sum()
}

fn bitcast(ty: TypeId, value: &Constant) -> Constant {
    const UNIT: u32 = 16;
    let (from, to) = (value.ty.scalar().bits() / UNIT, ty.scalar().bits() / UNIT);
    let unit = |at: u32| value.lanes[(at / from) as usize] >> (at % from * UNIT) & 0xffff;
    Constant::from_fn(ty, |lane| (0..to).map(|at| unit(lane as u32 * to + at) << (at * UNIT)).sum())
}

fn floats(ty: TypeId, lane: impl Fn(usize) -> f64) -> Constant {
    // The sign of a computed NaN depends on the host, and output must not.
    Constant::from_fn(ty, |at| from_float(ty.scalar(), Some(lane(at)).filter(|x| !x.is_nan()).unwrap_or(f64::NAN)))
}

fn dot(left: &Constant, right: &Constant) -> f64 {
    (0..left.used().len()).map(|at| left.float(at) * right.float(at)).sum()
}

fn function(math: Math, ty: TypeId, args: &[Constant]) -> Option<Constant> {
    let arg = |position: usize| &args[position.min(args.len() - 1)];
    let (a, b, c) = (arg(0), arg(1), arg(2));
    if !a.ty.scalar().is_float() {
        return integer_function(math, ty, args);
    }
    let test = |test: fn(f64) -> bool| Constant::from_fn(ty, |at| test(a.float(at)).into());
    Some(match math {
        Math::IsNan => test(f64::is_nan),
        Math::IsInf => test(f64::is_infinite),
        Math::IsFinite => test(f64::is_finite),
        Math::F32ToF16 => Constant::from_fn(ty, |at| from_float(Scalar::F16, a.float(at))),
        Math::Dot => floats(ty, |_| dot(a, b)),
        Math::Dot2Add => floats(ty, |_| dot(a, b) + c.float(0)),
        Math::Length => floats(ty, |_| dot(a, a).sqrt()),
        Math::Distance => {
            let square = |at| (a.float(at) - b.float(at)) * (a.float(at) - b.float(at));
            floats(ty, |_| (0..a.used().len()).map(square).sum::<f64>().sqrt())
        }
        Math::Normalize => floats(ty, |at| a.float(at) / dot(a, a).sqrt()),
        Math::Cross => floats(ty, |at| {
            let (next, last) = ((at + 1) % 3, (at + 2) % 3);
            a.float(next) * b.float(last) - a.float(last) * b.float(next)
        }),
        Math::Reflect => floats(ty, |at| a.float(at) - 2.0 * dot(a, b) * b.float(at)),
        Math::Refract => {
            let (cosine, ratio) = (dot(a, b), c.float(0));
            let k = 1.0 - ratio * ratio * (1.0 - cosine * cosine);
            floats(
                ty,
                |at| if k >= 0.0 { ratio * a.float(at) - (ratio * cosine + k.sqrt()) * b.float(at) } else { 0.0 },
            )
        }
        Math::FaceForward => floats(ty, |at| if dot(b, c) < 0.0 { a.float(at) } else { -a.float(at) }),
        _ => {
            let lane = float_function(math)?;
            floats(ty, |at| lane(a.float(at), b.float(at), c.float(at)))
        }
    })
}

fn float_function(math: Math) -> Option<fn(f64, f64, f64) -> f64> {
    // Written out because `f64::min` may give either zero, by host.
    fn min(x: f64, y: f64) -> f64 {
        if y < x || x.is_nan() { y } else { x }
    }
    fn max(x: f64, y: f64) -> f64 {
        if y > x || x.is_nan() { y } else { x }
    }
    fn saturate(x: f64) -> f64 {
        min(max(0.0, x), 1.0)
    }
    Some(match math {
        Math::Abs => |x, _, _| x.abs(),
        Math::Sign => |x, _, _| f64::from(i8::from(x > 0.0) - i8::from(x < 0.0)),
        Math::Min => |x, y, _| min(x, y),
        Math::Max => |x, y, _| max(x, y),
        Math::Clamp => |x, low, high| min(max(x, low), high),
        Math::Saturate => |x, _, _| saturate(x),
        Math::Floor => |x, _, _| x.floor(),
        Math::Ceil => |x, _, _| x.ceil(),
        Math::Trunc => |x, _, _| x.trunc(),
        Math::Round => |x, _, _| x.round_ties_even(),
        Math::Frac => |x, _, _| x - x.floor(),
        Math::Sqrt => |x, _, _| x.sqrt(),
        Math::Rsqrt => |x, _, _| 1.0 / x.sqrt(),
        Math::Exp => |x, _, _| libm::exp(x),
        Math::Exp2 => |x, _, _| libm::exp2(x),
        Math::Log => |x, _, _| libm::log(x),
        Math::Log2 => |x, _, _| libm::log2(x),
        Math::Pow => |x, y, _| libm::pow(x, y),
        Math::Sin => |x, _, _| libm::sin(x),
        Math::Cos => |x, _, _| libm::cos(x),
        Math::Tan => |x, _, _| libm::tan(x),
        Math::Asin => |x, _, _| libm::asin(x),
        Math::Acos => |x, _, _| libm::acos(x),
        Math::Atan => |x, _, _| libm::atan(x),
        Math::Atan2 => |y, x, _| libm::atan2(y, x),
        Math::Sinh => |x, _, _| libm::sinh(x),
        Math::Cosh => |x, _, _| libm::cosh(x),
        Math::Tanh => |x, _, _| libm::tanh(x),
        Math::Mad | Math::Fma => libm::fma,
        Math::Lerp => |x, y, s| x + s * (y - x),
        Math::Step => |edge, x, _| if x < edge { 0.0 } else { 1.0 },
        Math::SmoothStep => |low, high, x| {
            let t = saturate((x - low) / (high - low));
            t * t * (3.0 - 2.0 * t)
        },
        Math::Mantissa => |x, _, _| libm::frexp(x).0.abs(),
        Math::Exponent => |x, _, _| libm::frexp(x).1.into(),
        _ => return None,
    })
}

fn integer_function(math: Math, ty: TypeId, args: &[Constant]) -> Option<Constant> {
    let (first, scalar) = (&args[0], args[0].ty.scalar());
    let width = scalar.bits();
    let int = |position: usize, lane: usize| args[position].integer(lane);
    let byte = |position: usize, lane: usize, at: usize| {
        let byte = (args[position].lane(lane) >> (8 * at)) as u8;
        if ty.scalar().is_signed() { i128::from(byte as i8) } else { byte.into() }
    };
    let pack = |low: i128, high: i128| (0..4).map(|at| (int(0, at).clamp(low, high) & 0xff) << (8 * at)).sum();
    let field = |offset: usize| {
        let start = (args[offset].lanes[0] as u32).min(width);
        (start, (args[offset + 1].lanes[0] as u32).min(width - start))
    };
    let lane = |at: usize| {
        let (x, bits) = (int(0, at), first.lane(at));
        Some(match math {
            Math::Abs => x.abs(),
            Math::Sign => x.signum(),
            Math::Min => x.min(int(1, at)),
            Math::Max => x.max(int(1, at)),
            Math::Clamp => x.max(int(1, at)).min(int(2, at)),
            Math::Mad => x.wrapping_mul(int(1, at)).wrapping_add(int(2, at)),
            Math::Dot => (0..first.used().len()).fold(0, |sum, k| int(0, k).wrapping_mul(int(1, k)).wrapping_add(sum)),
            Math::Any => first.used().contains(&1).into(),
            Math::All => (!first.used().contains(&0)).into(),
            Math::CountBits => bits.count_ones().into(),
            Math::FirstBitHigh => (if x < 0 { !x } else { x }).checked_ilog2().map_or(-1, i128::from),
            Math::FirstBitLow if bits == 0 => -1,
            Math::FirstBitLow => bits.trailing_zeros().into(),
            Math::ReverseBits => (bits.reverse_bits() >> (64 - width)).into(),
            Math::ExtractBits => {
                let (start, count) = field(1);
                let value = x >> start & ((1 << count) - 1);
                if scalar.is_signed() && value << 1 >> count != 0 { value - (1 << count) } else { value }
            }
            Math::InsertBits => {
                let (start, count) = field(2);
                let mask = ((1 << count) - 1) << start;
                x & !mask | int(1, at) << start & mask
            }
            Math::F16ToF32 => from_float(ty.scalar(), to_float(Scalar::F16, bits)).into(),
            Math::Msad => {
                let counted = (0..4).filter(|&k| byte(0, at, k) != 0);
                counted.map(|k| (byte(0, at, k) - byte(1, at, k)).abs()).sum::<i128>() + int(2, at)
            }
            Math::Dot4Add => (0..4).map(|k| byte(0, 0, k) * byte(1, 0, k)).sum::<i128>() + int(2, 0),
            Math::Pack => pack(i128::MIN, i128::MAX),
            Math::PackClampSigned => pack(i8::MIN.into(), i8::MAX.into()),
            Math::PackClampUnsigned => pack(0, u8::MAX.into()),
            Math::Unpack => byte(0, 0, at),
            _ => return None,
        })
    };
    let mut lanes = [0; 4];
    for (at, bits) in lanes[..ty.lanes() as usize].iter_mut().enumerate() {
        *bits = from_integer(ty.scalar(), lane(at)?);
    }
    Some(Constant { ty, lanes })
}
