//! Turns structured buffers into byte-address buffers, for engines whose Direct3D views have no stride.

use prismc_abi::arithmetic::BinaryOp;
use prismc_abi::layout::{Layouts, Rule, Strides};
use prismc_abi::{Object, ObjectKind, Scalar, Shape, Type, TypeId, Types};
use prismc_container::Offset;
use prismc_ir::{Constant, Flags, Function, Inst, Math, Op, Splice, Value};

/// The byte-address form of a structured buffer or an array of them; any other type as it is.
pub fn view(types: &mut Types, ty: TypeId) -> TypeId {
    match types.get(ty) {
        Type::Array { element, length } => {
            let element = view(types, element);
            types.array(element, length)
        }
        Type::Object(object @ Object { kind: ObjectKind::StructuredBuffer, .. }) => {
            types.intern(Type::Object(Object { kind: ObjectKind::ByteAddressBuffer, element: TypeId::VOID, ..object }))
        }
        _ => ty,
    }
}

/// Rewrites a function that is not yet optimised, so that it reaches elements laid out by `rule` through bytes.
pub fn address_bytes(function: &mut Function, types: &mut Types, rule: Rule) {
    let (count, mut layouts) = (function.insts.len(), Layouts::default());
    let mut splice = Splice::new(function);
    for user in (0..count).map(Value::of_inst) {
        let (function, inst) = (&*splice.function, splice.function[user]);
        let (handle, path) = match inst.op {
            Op::Size | Op::Stride => (inst.args[0], None),
            Op::Load | Op::Store | Op::Atomic(_) if function[function.root(inst.args[0])].op == Op::BufferElement => {
                let path = function.path(inst.args[0]);
                (function[path.root].args[0], Some(path))
            }
            _ => continue,
        };
        let Some(buffer) = types.object(function.ty(handle)).filter(|it| it.kind == ObjectKind::StructuredBuffer)
        else {
            continue;
        };
        let stride = layouts.stride(types, buffer.element, rule);
        let offset = path.map(|path| {
            let mut offset = Offset::in_buffer(function, &path, types, &mut layouts, rule);
            offset.terms.push((function[path.root].args[1], stride));
            offset
        });
        let mut code = Code { splice: &mut splice, user, handle };
        let replacement = match offset {
            Some(offset) => code.access(inst, &offset),
            None => code.measure(inst, stride),
        };
        splice.function.insts[user.index()] = replacement;
    }
    splice.finish();
    for inst in &mut function.insts {
        if types.object(inst.ty).is_some() {
            inst.ty = view(types, inst.ty);
        }
    }
}

/// Writes instructions before `user`, and yields the one that takes its place.
struct Code<'a, 'b> {
    splice: &'a mut Splice<'b>,
    user: Value,
    handle: Value,
}

/// Where a scalar, a vector or a matrix lies.
#[derive(Clone, Copy)]
struct Bytes {
    /// The part of the offset that is known only at run time.
    variable: Option<Value>,
    constant: u32,
    flags: Flags,
}

impl Code<'_, '_> {
    fn measure(&mut self, inst: Inst, stride: u32) -> Inst {
        let stride = self.uint(stride.max(1));
        match inst.op {
            Op::Size => Inst::new(Op::Binary(BinaryOp::Div), TypeId::U32, &[self.emit(inst), stride]),
            _ => Inst::new(Op::Binary(BinaryOp::Or), TypeId::U32, &[stride, stride]),
        }
    }

    fn access(&mut self, inst: Inst, offset: &Offset) -> Inst {
        let flags = self.splice.function[inst.args[0]].flags & Flags::READ_ONLY;
        let mut bytes = Bytes { variable: None, constant: offset.constant, flags };
        for &(index, stride) in &offset.terms {
            if let Some(index) = self.splice.function.constant(index) {
                bytes = bytes.after((index.lanes[0] as u32).wrapping_mul(stride));
                continue;
            }
            let (index, stride) = (self.convert(index, TypeId::U32), self.uint(stride));
            let term = self.op(Op::Binary(BinaryOp::Mul), TypeId::U32, &[index, stride]);
            bytes.variable = Some(self.add(bytes.variable, term));
        }
        match inst.op {
            Op::Load => self.load(bytes, inst.ty, offset.strides),
            Op::Store => self.store(bytes, inst.args[1], offset.strides),
            _ => Inst { args: [self.address(bytes, inst.ty), inst.args[1], inst.args[2], inst.args[3]], ..inst },
        }
    }

    fn load(&mut self, bytes: Bytes, ty: TypeId, strides: Strides) -> Inst {
        let stored = stored_form(ty);
        if let Some(transposed) = by_columns(ty, strides) {
            let columns = self.load(bytes, transposed, Strides { row: strides.column, column: strides.row });
            Inst::new(Op::Math(Math::Transpose), ty, &[self.emit(columns)])
        } else if let Some((part, count, step)) = parts(ty, strides) {
            let parts = (0..count).map(|at| {
                let part = self.load(bytes.after(at * step), part, strides);
                self.emit(part)
            });
            Inst::new(Op::Construct, ty, &parts.collect::<Vec<_>>())
        } else {
            let load = Inst::new(Op::Load, stored, &[self.address(bytes, stored)]).with(bytes.flags);
            if stored == ty { load } else { Inst::new(Op::Convert, ty, &[self.emit(load)]) }
        }
    }

    fn store(&mut self, bytes: Bytes, value: Value, strides: Strides) -> Inst {
        let ty = self.splice.function.ty(value);
        if let Some(transposed) = by_columns(ty, strides) {
            let columns = self.op(Op::Math(Math::Transpose), transposed, &[value]);
            return self.store(bytes, columns, Strides { row: strides.column, column: strides.row });
        }
        let Some((part, count, step)) = parts(ty, strides) else {
            let stored = stored_form(ty);
            return Inst::new(Op::Store, TypeId::VOID, &[self.address(bytes, stored), self.convert(value, stored)]);
        };
        let store_part = |code: &mut Self, at: u32| {
            let part = code.op(Op::Extract(at as u8), part, &[value]);
            code.store(bytes.after(at * step), part, strides)
        };
        for at in 0..count - 1 {
            let store = store_part(self, at);
            self.emit(store);
        }
        store_part(self, count - 1)
    }

    fn address(&mut self, bytes: Bytes, ty: TypeId) -> Value {
        let constant = self.uint(bytes.constant);
        let offset =
            bytes.variable.filter(|_| bytes.constant == 0).unwrap_or_else(|| self.add(bytes.variable, constant));
        self.emit(Inst::new(Op::RawAddress, ty, &[self.handle, offset]).with(bytes.flags))
    }

    fn add(&mut self, sum: Option<Value>, term: Value) -> Value {
        sum.map_or(term, |sum| self.op(Op::Binary(BinaryOp::Add), TypeId::U32, &[sum, term]))
    }

    fn convert(&mut self, value: Value, ty: TypeId) -> Value {
        if self.splice.function.ty(value) == ty { value } else { self.op(Op::Convert, ty, &[value]) }
    }

    fn uint(&mut self, number: u32) -> Value {
        self.splice.function.add_constant(Constant { ty: TypeId::U32, lanes: [number.into(), 0, 0, 0] })
    }

    fn op(&mut self, op: Op, ty: TypeId, operands: &[Value]) -> Value {
        self.emit(Inst::new(op, ty, operands))
    }

    fn emit(&mut self, inst: Inst) -> Value {
        self.splice.insert(self.user, inst)
    }
}

impl Bytes {
    fn after(self, count: u32) -> Self {
        Self { constant: self.constant.wrapping_add(count), ..self }
    }
}

/// The transpose of a matrix whose columns are contiguous.
fn by_columns(ty: TypeId, strides: Strides) -> Option<TypeId> {
    let Shape::Matrix(rows, columns) = ty.shape() else { return None };
    (strides.row < strides.column).then(|| TypeId::of(ty.scalar(), Shape::Matrix(columns, rows)))
}

/// The type, the number and the stride of a matrix's rows, or of a vector's lanes if they lie apart.
fn parts(ty: TypeId, strides: Strides) -> Option<(TypeId, u32, u32)> {
    match ty.shape() {
        Shape::Matrix(rows, _) => Some((TypeId::of_lanes(ty.scalar(), ty.lanes()), rows.into(), strides.row)),
        Shape::Vector(lanes) if strides.column * 8 != ty.scalar().bits() => {
            Some((TypeId::of_scalar(ty.scalar()), lanes.into(), strides.column))
        }
        _ => None,
    }
}

fn stored_form(ty: TypeId) -> TypeId {
    ty.with_scalar(if ty.scalar() == Scalar::Bool { Scalar::U32 } else { ty.scalar().full_precision() })
}
