//! Checks that a function keeps the rules of the IR. A fault here is the compiler's, never the shader's.

use prismc_abi::{Scalar, TypeId};

use crate::{Effect, Function, Inst, Math, Op, Value};

struct Verifier<'a> {
    function: &'a Function,
    /// The opening of each open region, and how many values were in scope at the start of its present arm.
    open: Vec<(Value, usize)>,
    scope: Vec<Value>,
    is_in_scope: Vec<bool>,
    is_terminated: bool,
}

type Verdict = Result<(), &'static str>;

impl Function {
    /// The first fault in structure, scope or types.
    pub fn verify(&self) -> Result<(), String> {
        let is_in_scope = vec![false; self.insts.len()];
        let mut verifier =
            Verifier { function: self, open: Vec::new(), scope: Vec::new(), is_in_scope, is_terminated: false };
        for value in (0..self.insts.len()).map(Value::of_inst) {
            verifier.check(value).map_err(|fault| format!("{value:?} ({:?}) {fault}", self[value].op))?;
        }
        require(verifier.open.is_empty() && verifier.is_terminated, "the function is not finished")
            .map_err(str::to_owned)
    }
}

impl Verifier<'_> {
    fn check(&mut self, value: Value) -> Verdict {
        let (function, inst) = (self.function, &self.function[value]);
        if inst.op == Op::Nop && inst.ty == TypeId::VOID {
            return Ok(());
        }
        let is_marker = matches!(inst.op, Op::Else | Op::Case | Op::Continuing | Op::End);
        let previous = function.insts[..value.index()].last().map(|previous| previous.op);
        let is_label = inst.op == Op::Case && matches!(previous, Some(Op::Case | Op::Switch(_)));
        require(!is_marker || is_label || self.is_terminated, "does not follow a terminator")?;
        require(is_marker || !self.is_terminated, "follows a terminator")?;
        self.is_terminated = inst.op.is_terminator();
        for operand in function.operands(value).filter(|operand| operand.is_inst()) {
            require(self.is_in_scope.get(operand.index()) == Some(&true), "has an operand that is out of scope")?;
        }
        if inst.op.effect() == Effect::Control {
            self.check_control(value, inst)?
        } else {
            self.check_types(inst)?
        }
        if inst.ty != TypeId::VOID {
            self.is_in_scope[value.index()] = true;
            self.scope.push(value);
        }
        Ok(())
    }

    fn check_control(&mut self, value: Value, inst: &Inst) -> Verdict {
        let function = self.function;
        match inst.op {
            Op::If(_) | Op::Switch(_) | Op::Block | Op::Loop(_) => {
                require(!matches!(inst.op, Op::If(_)) || function.ty(inst.args[0]) == TypeId::BOOL, "needs a `bool`")?;
                self.open.push((value, self.scope.len()));
            }
            Op::Else | Op::Case | Op::Continuing | Op::End => {
                let &(opening, mut kept) = self.open.last().ok_or("is in no region")?;
                let fits = matches!(
                    (function[opening].op, inst.op),
                    (Op::If(_), Op::Else) | (Op::Switch(_), Op::Case) | (Op::Loop(_), Op::Continuing) | (_, Op::End)
                );
                require(fits && function.owner(value) == opening, "is not a marker of its region")?;
                if inst.op == Op::End {
                    let has_middle = function.next_marker(opening) != value;
                    require(has_middle || function[opening].op == Op::Block, "ends a region that lacks a part")?;
                    self.open.pop();
                } else if inst.op == Op::Continuing {
                    kept += function.results(opening).count();
                }
                self.scope.drain(kept..).for_each(|inner| self.is_in_scope[inner.index()] = false);
            }
            Op::Result | Op::Parameter => {
                let owner = function.owner(value);
                let previous = Value::of_inst(value.index() - 1);
                require(previous == owner || function[previous].op == inst.op, "is apart from its marker")?;
                require(!inst.ty.is_matrix(), "is a matrix")?;
            }
            Op::Exit | Op::Continue | Op::Repeat => self.check_edge(value, inst)?,
            _ => {}
        }
        Ok(())
    }

    fn check_edge(&self, value: Value, inst: &Inst) -> Verdict {
        let (function, region) = (self.function, inst.args[0]);
        let depth = self.open.binary_search_by_key(&region, |open| open.0).map_err(|_| "names no open region")?;
        let is_loop = matches!(function[region].op, Op::Loop(_));
        require(is_loop || inst.op == Op::Exit, "names no loop")?;
        let is_direct = inst.op == Op::Repeat || matches!(function[region].op, Op::If(_));
        require(!is_direct || depth + 1 == self.open.len(), "is not in its own region")?;
        let is_continuing = is_loop && function.next_marker(region) < value;
        require(is_continuing == (inst.op == Op::Repeat), "is in the wrong part of its loop")?;
        let marker = if inst.op == Op::Repeat { region } else { function.destination(value) };
        let carried = function.list(inst.args[1]);
        require(carried.len() == function.results(marker).count(), "carries the wrong number of values")?;
        let fits = |(&carried, result): (&Value, Value)| {
            if carried.is_none() {
                !function[result].ty.is_numeric()
            } else {
                function.ty(carried) == function[result].ty
            }
        };
        require(carried.iter().zip(function.results(marker)).all(fits), "carries a value of the wrong type")
    }

    fn check_types(&self, inst: &Inst) -> Verdict {
        let function = self.function;
        let ty = inst.ty;
        let [a, b, c, _] =
            inst.args.map(|arg| if arg.is_none() || arg.is_list() { TypeId::VOID } else { function.ty(arg) });
        let is_address = |value| function.inst(value).is_some_and(|inst| inst.op.is_address());
        if ty.is_numeric() && !inst.op.is_address() {
            let is_plain = ty.is_matrix() || ty == TypeId::of_lanes(ty.scalar(), ty.lanes());
            require(is_plain && ty.scalar() == ty.scalar().at_run_time(), "has no run-time type")?;
        }
        let lane_of =
            |vector: TypeId| TypeId::of_lanes(vector.scalar(), if vector.is_matrix() { vector.lanes() } else { 1 });
        let fits = match inst.op {
            Op::Construct => {
                let mut parts = inst.args.iter().filter(|part| part.is_some()).map(|&part| function.ty(part));
                let count: u32 = parts.clone().map(TypeId::lanes).sum();
                count == ty.shape().components() && parts.all(|part| part.scalar() == ty.scalar())
            }
            Op::Extract(at) => {
                ty == lane_of(a) && u32::from(at) < if a.is_matrix() { a.shape().rows() } else { a.lanes() }
            }
            Op::Insert(at) => ty == a && b == lane_of(a) && u32::from(at) < a.lanes(),
            Op::Shuffle(picks) => picks[..ty.lanes() as usize].iter().all(|&pick| {
                let source = [a, b][usize::from(pick / 4)];
                source.is_numeric() && source.scalar() == ty.scalar() && u32::from(pick % 4) < source.lanes()
            }),
            Op::ExtractDynamic => ty == lane_of(a),
            Op::InsertDynamic | Op::Scale => ty == a && b == lane_of(a),
            Op::Unary(_) | Op::NonUniform | Op::Derivative(_) => ty == a && !ty.is_matrix(),
            Op::Binary(op) => {
                a == b && !a.is_matrix() && ty == if op.is_comparison() { a.with_scalar(Scalar::Bool) } else { a }
            }
            Op::Select => ty == b && ty == c && (a == TypeId::BOOL || a == ty.with_scalar(Scalar::Bool)),
            Op::Convert => ty == a.with_scalar(ty.scalar()),
            Op::Bitcast => ty.scalar().bits() * ty.lanes() == a.scalar().bits() * a.lanes(),
            Op::Math(Math::Min | Math::Max | Math::Pow | Math::Step | Math::Atan2) => ty == a && ty == b,
            Op::Math(Math::Clamp | Math::Mad | Math::Fma | Math::Lerp | Math::SmoothStep) => [a, b, c] == [ty; 3],
            Op::Math(Math::Dot) => a == b && ty == lane_of(a),
            Op::Member(_) | Op::Element | Op::Load | Op::Atomic(_) => is_address(inst.args[0]),
            Op::Store => is_address(inst.args[0]) && (b.is_numeric() || b == a) && !is_address(inst.args[1]),
            _ => true,
        };
        require(fits, "has operands of the wrong types")
    }
}

fn require(holds: bool, fault: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(fault) }
}
