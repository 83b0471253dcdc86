//! Prints functions and modules, for people to read. Once liveness is known, what is dead is left out.

use std::fmt::{self, Formatter};

use prismc_abi::{Declarations, Scalar, TypeId, arithmetic};

use crate::{Constant, Effect, Function, Module, Op, Value};

impl fmt::Display for Constant {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let scalar = self.ty.scalar();
        write!(out, "{:?}(", self.ty)?;
        for (lane, &bits) in self.lanes[..self.ty.lanes() as usize].iter().enumerate() {
            out.write_str(if lane == 0 { "" } else { ", " })?;
            match scalar.full_precision() {
                Scalar::F64 => write!(out, "{:?}", f64::from_bits(bits))?,
                _ if scalar.is_float() => write!(out, "{:?}", arithmetic::to_float(scalar, bits) as f32)?,
                _ => write!(out, "{}", arithmetic::to_integer(scalar, bits))?,
            }
        }
        out.write_str(")")
    }
}

impl fmt::Display for Function {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        self.print(out, &|ty| format!("{ty:?}"))
    }
}

impl Module {
    /// The module as text.
    pub fn display(&self, declarations: Declarations<'_>) -> impl fmt::Display {
        fmt::from_fn(move |out| {
            let Declarations { types, symbols, resources } = declarations;
            let name = |ty| types.name(ty, symbols);
            for (id, resource) in resources.iter() {
                writeln!(out, "{id:?} {}: {}", symbols.text(resource.name), name(resource.ty))?;
            }
            for (id, variable) in self.variables.iter() {
                writeln!(out, "{id:?} {}: {:?} {}", symbols.text(variable.name), variable.space, name(variable.ty))?;
            }
            for entry in &self.entry_points {
                writeln!(out, "\n{} {}", entry.stage.name(), symbols.text(entry.name))?;
                for (id, element) in entry.elements.iter() {
                    let semantic = symbols.text(element.semantic);
                    writeln!(out, "{id:?} {semantic}{}: {:?} {}", element.index, element.side, name(element.ty))?;
                }
                entry.body.print(out, &name)?;
                if let Some(function) = &entry.patch_constants {
                    writeln!(out, "\npatch constants")?;
                    function.print(out, &name)?;
                }
            }
            for export in &self.exports {
                writeln!(out, "\nexport {}", symbols.text(export.name))?;
                export.body.print(out, &name)?;
            }
            Ok(())
        })
    }
}

impl Function {
    fn print(&self, out: &mut Formatter<'_>, name: &dyn Fn(TypeId) -> String) -> fmt::Result {
        let mut depth = 1usize;
        for (index, inst) in self.insts.iter().enumerate() {
            let live = self.live.get(index).copied();
            if live == Some(0) || inst.op == Op::Nop && inst.ty == TypeId::VOID {
                continue;
            }
            let is_marker = matches!(inst.op, Op::Else | Op::Case | Op::Continuing | Op::End);
            write!(out, "{:1$}", "", 2 * depth.saturating_sub(is_marker.into()))?;
            depth = (depth + usize::from(inst.op.is_opening())).saturating_sub((inst.op == Op::End).into());
            if inst.ty != TypeId::VOID {
                write!(out, "%{index}: {}{} = ", if inst.op.is_address() { "&" } else { "" }, name(inst.ty))?;
            } else if inst.op.is_opening() {
                write!(out, "%{index} = ")?;
            }
            write!(out, "{:?}", inst.op)?;
            let slots = match inst.op.effect() {
                Effect::Control => 1 + usize::from(inst.op.is_terminator()),
                _ => inst.args.len(),
            };
            let count = inst.args[..slots].iter().rposition(|arg| arg.is_some()).map_or(0, |last| last + 1);
            out.write_str(if count == 0 { "" } else { " " })?;
            self.print_values(out, &inst.args[..count])?;
            for (flag, _) in inst.flags.iter_names() {
                write!(out, " {flag}")?;
            }
            let has_lanes = inst.ty.is_numeric() && !inst.ty.is_matrix() && !inst.op.is_address();
            if let Some(mask) = live.filter(|mask| has_lanes && mask.count_ones() < inst.ty.lanes()) {
                write!(out, " live {mask:04b}")?;
            }
            writeln!(out)?;
        }
        Ok(())
    }

    fn print_values(&self, out: &mut Formatter<'_>, values: &[Value]) -> fmt::Result {
        for (position, &value) in values.iter().enumerate() {
            out.write_str(if position == 0 { "" } else { ", " })?;
            if value.is_list() {
                out.write_str("[")?;
                self.print_values(out, self.list(value))?;
                out.write_str("]")?;
            } else if let Some(constant) = self.constant(value) {
                write!(out, "{constant}")?;
            } else {
                write!(out, "{value:?}")?;
            }
        }
        Ok(())
    }
}
