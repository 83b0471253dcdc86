//! Chooses among the functions of one name, by DXC's scores.

use std::cmp::Reverse;

use prismc_abi::{Scalar, Type, TypeId};
use prismc_base::{Span, Symbol};
use smallvec::SmallVec;

use crate::builtin::combine;
use crate::parser::{Parsed, Parser, Reported};
use crate::path::Path;
use crate::scope::{BindingId, Entity, ScopeId, ScopeKind};
use crate::template::Argument;
use crate::tree::{ExprId, FunctionId, Passing, VariableId};

/// Functions and function templates.
pub(crate) type Candidates = SmallVec<[Entity; 8]>;

pub(crate) struct Request<'a> {
    pub name: Symbol,
    pub span: Span,
    /// Template arguments.
    pub explicit: Option<&'a [Argument]>,
    pub arguments: &'a [ExprId],
}

/// What converting an argument can involve, from the least bad to the worst. A score counts each in its own digit.
#[derive(Clone, Copy)]
enum Cost {
    /// Another type with the same leaves.
    Renaming,
    Splat,
    Promotion,
    SignChangeOfParameter,
    SignChangeOfArgument,
    ConversionOfParameter,
    ConversionOfArgument,
    Truncation,
}

/// Lower is better: the score, then a function before a template, then the more specific template.
type Rank = (u64, bool, Reverse<u32>);

/// How many candidates an error lists.
const MAX_LISTED: usize = 6;

impl Cost {
    const fn weight(self) -> u64 {
        1 << (8 * self as u32)
    }
}

impl Parser<'_> {
    /// The functions that a call may mean: those found by lookup, and those in the namespaces of its arguments.
    pub fn candidates(&self, path: Path, arguments: &[ExprId]) -> Candidates {
        let mut candidates = Candidates::new();
        match path.entity {
            Entity::Overloads(latest) => self.add_overloads(latest, u32::MAX, &mut candidates),
            Entity::Function(_) => candidates.push(path.entity),
            _ => {}
        }
        let is_member = candidates.first().is_some_and(|&first| self.owner(self.declaring_scope(first)).is_some());
        if is_member {
            return candidates;
        }
        let in_template = self.tables.scopes[self.context.scope].in_template;
        let is_global_only = self.tables.slots[path.name.0 as usize].stamp < self.tables.epoch;
        if is_global_only && !in_template {
            return candidates;
        }
        let mut add_scope =
            |scope, horizon| self.add_overloads(self.latest(scope, path.name), horizon, &mut candidates);
        for scope in self.ancestors(path.qualifier.unwrap_or(self.context.scope)).take(if path.qualifier.is_some() {
            1
        } else {
            usize::MAX
        }) {
            for used in self.used_namespaces(scope) {
                add_scope(used, self.at);
            }
        }
        if path.qualifier.is_none() {
            // A template is instantiated after the whole program has been declared.
            let horizon = if in_template { u32::MAX } else { self.at };
            for scope in arguments.iter().filter_map(|&argument| self.namespace_of(self.type_of(argument))) {
                add_scope(scope, horizon);
            }
        }
        candidates
    }

    /// Adds the functions of a chain that are declared by the token `horizon`.
    pub fn add_overloads(&self, latest: BindingId, horizon: u32, candidates: &mut Candidates) {
        let known = candidates.len();
        for (_, binding) in self.chain(latest).filter(|(_, binding)| binding.at <= horizon) {
            match binding.entity {
                Entity::Overloads(used) => self.add_overloads(used, u32::MAX, candidates),
                entity if entity.is_function() && !candidates[..known].contains(&entity) => candidates.push(entity),
                _ => {}
            }
        }
    }

    fn declaring_scope(&self, candidate: Entity) -> ScopeId {
        match candidate {
            Entity::Function(id) => self.tables.callables[id].scope,
            Entity::FunctionTemplate(id) => self.tables.templates[id].scope,
            _ => unreachable!("candidates are functions and their templates"),
        }
    }

    fn namespace_of(&self, ty: TypeId) -> Option<ScopeId> {
        let scope = match self.types.get(self.types.innermost(ty).0) {
            Type::Struct(id) => self.tables.records[id].scope,
            Type::Enum { id, .. } => self.tables.enums[id as usize].scope,
            Type::Numeric(numeric) if numeric.shape == prismc_abi::Shape::Scalar => return None,
            _ => ScopeId::GLOBAL,
        };
        self.ancestors(scope).find(|&scope| self.tables.scopes[scope].kind == ScopeKind::Namespace)
    }

    /// Whether a declared function takes these arguments with no conversion.
    pub fn has_exact_overload(&mut self, path: Path, arguments: &[ExprId]) -> bool {
        let candidates = self.candidates(path, arguments);
        if self.need_overloads(&candidates).is_err() {
            return true;
        }
        let is_exact =
            |&candidate: &Entity| matches!(candidate, Entity::Function(id) if self.score(id, arguments) == Some(0));
        candidates.iter().any(is_exact)
    }

    #[inline]
    pub fn need_overloads(&mut self, candidates: &[Entity]) -> Parsed<()> {
        candidates.iter().try_for_each(|&candidate| match candidate {
            Entity::Function(id) => self.need_parameters(id),
            _ => Ok(()),
        })
    }

    pub fn resolve(&mut self, candidates: &[Entity], request: &Request) -> Parsed<FunctionId> {
        self.need_overloads(candidates)?;
        if let (&[Entity::Function(only)], None) = (candidates, request.explicit) {
            // Converting the arguments says best what is wrong with them.
            return if self.takes(only, request.arguments.len()) {
                Ok(only)
            } else {
                Err(self.wrong_count(only, request))
            };
        }
        let hard_errors = self.hard_errors;
        let (mut best, mut rival): (Option<(Rank, FunctionId)>, _) = (None, None);
        for &candidate in candidates {
            let Some((rank, function)) = self.rank(candidate, request) else { continue };
            match best {
                Some((least, chosen)) if rank == least && function != chosen => rival = Some(function),
                Some((least, _)) if rank >= least => {}
                _ => (best, rival) = (Some((rank, function)), None),
            }
        }
        match (best, rival) {
            (Some((_, function)), None) => Ok(function),
            (Some((_, first)), Some(second)) => {
                Err(self.unresolved("ambiguous-call", "more than one", &[second, first].map(Entity::Function), request))
            }
            (None, _) if self.hard_errors != hard_errors => Err(Reported),
            (None, _) => Err(self.unresolved("no-overload", "no", candidates, request)),
        }
    }

    fn rank(&mut self, candidate: Entity, request: &Request) -> Option<(Rank, FunctionId)> {
        let (function, specificity) = match candidate {
            Entity::Function(id) if request.explicit.is_none() => (id, None),
            Entity::FunctionTemplate(template) => {
                let types: SmallVec<[TypeId; 8]> = request.arguments.iter().map(|&it| self.type_of(it)).collect();
                let (id, specificity) =
                    self.deduce_call(template, request.explicit.unwrap_or_default(), &types, request.span)?;
                (id, Some(specificity))
            }
            _ => return None,
        };
        let score = self.score(function, request.arguments)?;
        Some(((score, specificity.is_some(), Reverse(specificity.unwrap_or(0))), function))
    }

    fn takes(&self, function: FunctionId, count: usize) -> bool {
        (self.tables.callables[function].required as usize..=self.written_parameters(function).len()).contains(&count)
    }

    /// Whether an argument of type `own` can stand for an `out` or `inout` parameter.
    pub fn copies_back(&self, own: TypeId, parameter: TypeId) -> bool {
        self.converts(own, parameter, false) && self.converts(parameter, own, false)
            || self.lineage(own).any(|base| base == parameter)
            || own.is_numeric() && parameter.is_numeric() && own.shape().components() == 1
    }

    /// `None` when the function cannot take the arguments.
    fn score(&self, function: FunctionId, arguments: &[ExprId]) -> Option<u64> {
        if !self.takes(function, arguments.len()) {
            return None;
        }
        let mut total = 0u64;
        for (parameter, &argument) in self.written_parameters(function).map(VariableId).zip(arguments) {
            let (from, to) = (self.type_of(argument), self.program.variables[parameter].ty);
            if self.passing(parameter) != Passing::In {
                (self.read_only(self.written_place(argument).unwrap_or(argument)).is_none()
                    && self.copies_back(from, to))
                .then_some(())?;
                total = total.saturating_add(self.conversion_score(to, from));
            }
            self.converts(from, to, false).then_some(())?;
            total = total.saturating_add(self.conversion_score(from, to));
        }
        Some(total)
    }

    fn conversion_score(&self, from: TypeId, to: TypeId) -> u64 {
        if self.same_type(from, to) {
            return 0;
        }
        let (source, target) = (self.measure(self.contents_type(from).unwrap_or(from)).leaves, self.measure(to).leaves);
        let size = match source.cmp(&target) {
            std::cmp::Ordering::Less => Cost::Splat.weight(),
            std::cmp::Ordering::Equal => 0,
            std::cmp::Ordering::Greater => Cost::Truncation.weight(),
        };
        let components = self.types.underlying(from).zip(self.types.underlying(to));
        let renaming = match from.is_numeric() && to.is_numeric() {
            true => 0,
            false => Cost::Renaming.weight() * self.lineage(from).position(|base| base == to).unwrap_or(1) as u64,
        };
        size + renaming
            + components.map_or(0, |(source, target)| match from.is_numeric() {
                true => scalar_score(source.scalar, target.scalar),
                // An enumerator is equally far from every number.
                false => {
                    Cost::ConversionOfArgument.weight()
                        + u64::from(target.scalar == Scalar::Bool) * Cost::ConversionOfParameter.weight()
                }
            })
    }

    #[cold]
    fn wrong_count(&mut self, function: FunctionId, request: &Request) -> Reported {
        let (least, most) =
            (self.tables.callables[function].required as usize, self.written_parameters(function).len());
        let wanted = if least == most { most.to_string() } else { format!("{least} to {most}") };
        let (name, plural) = (self.text(request.name), if most == 1 { "" } else { "s" });
        let declared = self.program.functions[function].span;
        report!(
            self,
            "argument-count",
            request.span,
            "`{name}` takes {wanted} argument{plural}, not {}",
            request.arguments.len()
        )
        .label(declared, "declared here");
        Reported
    }

    #[cold]
    fn unresolved(&mut self, code: &'static str, amount: &str, candidates: &[Entity], request: &Request) -> Reported {
        let list =
            |types: &mut dyn Iterator<Item = TypeId>| types.map(|ty| self.show(ty)).collect::<Vec<_>>().join(", ");
        let found = list(&mut request.arguments.iter().map(|&argument| self.type_of(argument)));
        let describe = |&candidate: &Entity| match candidate {
            Entity::Function(id) => {
                let types = list(&mut self.written_parameters(id).map(|id| self.program.variables[VariableId(id)].ty));
                (self.program.functions[id].span, format!("this one takes `({types})`"))
            }
            Entity::FunctionTemplate(id) => {
                (self.tables.templates[id].name.span, "this template does not fit".to_owned())
            }
            _ => unreachable!("candidates are functions and their templates"),
        };
        let labels: Vec<_> = candidates.iter().rev().take(MAX_LISTED).map(describe).collect();
        let message = format!("{amount} overload of `{}` takes `({found})`", self.text(request.name));
        let diagnostic = self.error(code, request.span, message);
        for (span, text) in labels {
            diagnostic.label(span, text);
        }
        Reported
    }
}

/// DXC scores the way from each side to the type in which the two would meet.
fn scalar_score(from: Scalar, to: Scalar) -> u64 {
    let meeting = combine(to, from);
    let step = |side: Scalar, sign_change: Cost, conversion: Cost| match (side, meeting) {
        _ if side == meeting || adopts(side, meeting) => 0,
        _ if is_plain_integer(side) && is_plain_integer(meeting) && side.bits() == meeting.bits() => {
            sign_change.weight()
        }
        _ => conversion.weight(),
    };
    let argument = match is_promotion(from, meeting) {
        true => Cost::Promotion.weight(),
        false => step(from, Cost::SignChangeOfArgument, Cost::ConversionOfArgument),
    };
    argument + step(to, Cost::SignChangeOfParameter, Cost::ConversionOfParameter)
}

fn is_plain_integer(scalar: Scalar) -> bool {
    matches!(scalar, Scalar::I16 | Scalar::U16 | Scalar::I32 | Scalar::U32 | Scalar::I64 | Scalar::U64)
}

/// Whether a literal takes a type at no cost.
fn adopts(literal: Scalar, scalar: Scalar) -> bool {
    match literal {
        Scalar::LiteralInt => is_plain_integer(scalar),
        Scalar::LiteralFloat => scalar.is_float() && !scalar.is_min_precision(),
        _ => false,
    }
}

fn is_promotion(from: Scalar, to: Scalar) -> bool {
    use Scalar::*;
    matches!(
        (from, to),
        (MinF16, F16 | Half | F32 | F64)
            | (F16, Half | F32 | F64)
            | (Half, F32 | F64)
            | (F32, F64)
            | (I16 | U16, I32 | U32 | I64 | U64)
            | (I32 | U32, I64 | U64)
            | (MinI16, I32 | I64)
            | (MinU16, U32 | U64)
    )
}
