//! Which expressions can be assigned.

use prismc_base::Span;

use crate::builtin::Intrinsic;
use crate::parser::{Parsed, Parser, Reported};
use crate::tree::{ExprId, ExprKind, Storage, VariableId};

/// Why an expression cannot be assigned.
#[derive(Clone, Copy)]
pub(crate) enum ReadOnly {
    Temporary,
    RepeatedLanes,
    Const(VariableId),
    Uniform(VariableId),
    ConstantBuffer,
    Resource,
}

impl Parser<'_> {
    #[inline]
    pub fn read_only(&self, mut expr: ExprId) -> Option<ReadOnly> {
        loop {
            let node = &self.program.exprs[expr];
            expr = match node.kind {
                ExprKind::Variable(id) => {
                    let variable = &self.program.variables[id];
                    return match variable.storage {
                        Storage::Uniform { .. } | Storage::SpecialisationConstant(_) => Some(ReadOnly::Uniform(id)),
                        _ => variable.is_const.then_some(ReadOnly::Const(id)),
                    };
                }
                ExprKind::Field(base, _) | ExprKind::BitField { unit: base, .. } => base,
                ExprKind::Contents(_) => return Some(ReadOnly::ConstantBuffer),
                ExprKind::Index(base, _) => match self.types.object(self.type_of(base)) {
                    Some(object) => return (!object.is_writable()).then_some(ReadOnly::Resource),
                    None => base,
                },
                ExprKind::Swizzle(base, lanes) => {
                    let lanes = &lanes[..node.ty.lanes() as usize];
                    if lanes.iter().fold(0u16, |seen, lane| seen | 1 << lane).count_ones() as usize != lanes.len() {
                        return Some(ReadOnly::RepeatedLanes);
                    }
                    base
                }
                ExprKind::Intrinsic { intrinsic: Intrinsic::LoadSlice, arguments, .. } => {
                    let texture = self.types.object(self.type_of(self.program.expr_lists[arguments][0]));
                    return texture.is_none_or(|texture| !texture.is_writable()).then_some(ReadOnly::Resource);
                }
                _ => return Some(ReadOnly::Temporary),
            };
        }
    }

    /// Builds a write to `target`.
    #[inline]
    pub fn store(&mut self, target: ExprId, span: Span, write: impl FnOnce(ExprId) -> ExprKind) -> Parsed<ExprId> {
        let (place, ty) = (self.written_place(target).unwrap_or(target), self.type_of(target).plain());
        self.require_place(place)?;
        let write = self.add(write(place), ty, span);
        Ok(if place == target { write } else { self.add(ExprKind::Comma(target, write), ty, span) })
    }

    /// What `++x` or `x = y` leaves assignable, provided that naming it again has no effect.
    #[inline]
    pub fn written_place(&self, mut expr: ExprId) -> Option<ExprId> {
        if let ExprKind::Comma(_, last) = self.program.exprs[expr].kind {
            expr = last;
        }
        let (ExprKind::Assign { target, .. } | ExprKind::Update { target, is_postfix: false, .. }) =
            self.program.exprs[expr].kind
        else {
            return None;
        };
        let mut part = target;
        loop {
            part = match self.program.exprs[part].kind {
                ExprKind::Variable(_) => return Some(target),
                ExprKind::Field(base, _) | ExprKind::BitField { unit: base, .. } | ExprKind::Swizzle(base, _) => base,
                ExprKind::Index(base, index) if self.known(index).is_some() => base,
                _ => return None,
            };
        }
    }

    #[inline]
    pub fn require_place(&mut self, expr: ExprId) -> Parsed<()> {
        self.read_only(expr).map_or(Ok(()), |reason| Err(self.not_assignable(reason, self.span_of(expr))))
    }

    #[cold]
    fn not_assignable(&mut self, reason: ReadOnly, span: Span) -> Reported {
        let what = match reason {
            ReadOnly::Temporary => "a temporary value".to_owned(),
            ReadOnly::RepeatedLanes => "a swizzle that repeats a component".to_owned(),
            ReadOnly::Const(id) => format!("the constant `{}`", self.text(self.program.variables[id].name)),
            ReadOnly::Uniform(id) => format!("the uniform `{}`", self.text(self.program.variables[id].name)),
            ReadOnly::ConstantBuffer => "a constant buffer".to_owned(),
            ReadOnly::Resource => "an element of a read-only object".to_owned(),
        };
        let declared = match reason {
            ReadOnly::Const(id) | ReadOnly::Uniform(id) => self.program.variables[id].span,
            _ => Span::NONE,
        };
        let diagnostic = report!(self, "not-assignable", span, "cannot assign to {what}");
        match reason {
            ReadOnly::Const(_) => drop(diagnostic.label(declared, "declared here")),
            ReadOnly::Uniform(_) => drop(
                diagnostic
                    .label(declared, "a global without `static` is a uniform")
                    .help("declare it `static` to give each invocation its own copy"),
            ),
            _ => {}
        }
        Reported
    }
}
