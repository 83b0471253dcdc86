//! What a semantic means where it stands, and whether it may stand there.

use prismc_abi::{Element, ElementId, Scalar, Semantic, ShaderModel, Side, Stage, SystemValue};
use prismc_base::{Interner, Span, Symbol};

use crate::lowerer::Lowerer;

const MOST_TARGETS: u32 = 8;

/// Which part of a stage's interface an element is in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Position {
    /// An input that stands alone.
    Input,
    /// An input of each vertex of a primitive or a patch.
    VertexInput,
    /// A parameter of a patch constant function.
    PatchInput,
    Output,
    PatchOutput,
    PrimitiveOutput,
}

/// A semantic, split from its index.
#[derive(Clone, Copy)]
pub struct SemanticName {
    name: Symbol,
    index: u32,
    has_index: bool,
    span: Span,
}

enum Meaning {
    System,
    /// An attribute like any other, whatever its name.
    Plain,
    Forbidden,
}

impl SemanticName {
    pub fn parse(Semantic { text, span }: Semantic, symbols: &mut Interner) -> Self {
        let spelling = symbols.text(text);
        let letters = spelling.trim_end_matches(|letter: char| letter.is_ascii_digit());
        if letters.len() == spelling.len() {
            return Self { name: text, index: 0, has_index: false, span };
        }
        let index = spelling[letters.len()..].parse().unwrap_or(u32::MAX);
        let letters = smallvec::SmallVec::<[u8; 32]>::from_slice(letters.as_bytes());
        let name = symbols.intern(str::from_utf8(&letters).expect("only digits were cut off"));
        Self { name, index, has_index: true, span }
    }

    pub fn advance(&mut self, rows: u32) {
        (self.index, self.has_index) = (self.index.saturating_add(rows), true);
    }
}

/// The system value that a name without its index stands for, `Err` if it starts like one but is none.
fn system_value(name: &str) -> Result<Option<SystemValue>, ()> {
    match name.split_at_checked(3) {
        Some((prefix, rest)) if prefix.eq_ignore_ascii_case("SV_") => SystemValue::from_name(rest).map(Some).ok_or(()),
        _ => Ok(None),
    }
}

impl Lowerer<'_> {
    /// Gives an element its semantic and, where that names one, its system value.
    pub(super) fn name_element(
        &mut self,
        id: ElementId,
        element: &mut Element,
        position: Position,
        semantic: Option<SemanticName>,
    ) {
        let stage = self.stage;
        let Some(SemanticName { name, index, has_index, span }) = semantic else {
            if element.built_in.is_none() {
                self.error("missing-semantic", element.span, "this input or output of the entry point has no semantic")
                    .help("add one, as in `float2 uv : TEXCOORD0`");
            }
            return;
        };
        let modern = self.modern_semantic(self.symbols.text(name), index, position);
        let name = modern.map_or(name, |modern| self.symbols.intern(modern));
        (element.semantic, element.index, element.has_index) = (name, index, has_index);
        let text = self.symbols.text(name);
        let Ok(value) = system_value(text) else {
            let message = format!("`{text}` is not a system value");
            self.error("unknown-semantic", span, message).help("semantics that start with `SV_` are reserved");
            return;
        };
        if element.built_in.is_some() {
            return;
        }
        let meaning = meaning(value, stage, position);
        let problem = match (meaning, value) {
            (Meaning::Forbidden, _) => Some(format!("cannot be {} of a {} shader", position.describe(), stage.name())),
            (Meaning::System, Some(value)) => {
                element.system_value = Some(value);
                if modern.is_some() {
                    self.adapt_old_input(id, element);
                }
                self.system_value_problem(element, value)
            }
            _ => None,
        };
        if let Some(problem) = problem {
            let message = format!("`{}` {problem}", self.symbols.text(name));
            self.error("invalid-semantic", span, message);
        }
        let is_per_patch = element
            .system_value
            .is_none_or(|value| matches!(value, SystemValue::TessFactor | SystemValue::InsideTessFactor));
        if (stage, position) == (Stage::Domain, Position::Input) && is_per_patch {
            element.side = Side::Patch;
        }
    }

    fn system_value_problem(&self, element: &Element, value: SystemValue) -> Option<String> {
        use SystemValue::*;
        let (inner, count) = self.types.innermost(element.ty);
        let numeric = self.types.underlying(inner).expect("an element is numeric");
        let components = count.saturating_mul(numeric.shape.components());
        let (is_float, most) = match value {
            Target => {
                return (element.index.saturating_add(count) > MOST_TARGETS)
                    .then(|| format!("has {MOST_TARGETS} indices, from 0"));
            }
            Position | TessFactor => (true, 4),
            ClipDistance | CullDistance => (true, 8),
            DomainLocation | Barycentrics => (true, 3),
            InsideTessFactor => (true, 2),
            Depth | DepthGreaterEqual | DepthLessEqual => (true, 1),
            DispatchThreadID | GroupID | GroupThreadID => (false, 3),
            _ => (false, 1),
        };
        let needed_model = match value {
            StartVertexLocation | StartInstanceLocation => ShaderModel(6, 8),
            ShadingRate => ShaderModel(6, 4),
            _ => ShaderModel(0, 0),
        };
        let most_index = match value {
            ClipDistance | CullDistance | TessFactor | InsideTessFactor => u32::MAX,
            Barycentrics => 1,
            _ => 0,
        };
        if is_float && (!numeric.scalar.is_float() || numeric.scalar == Scalar::F64) {
            Some("must be of type `float`".to_owned())
        } else if value == InnerCoverage && !numeric.scalar.is_integer() {
            Some("must be of type `uint`".to_owned())
        } else if components > most {
            Some(format!("has at most {most} component{}", if most == 1 { "" } else { "s" }))
        } else if element.index > most_index {
            Some(format!("has no index {}", element.index))
        } else if self.options.shader_model < needed_model {
            Some(format!("needs shader model {}.{}", needed_model.0, needed_model.1))
        } else {
            None
        }
    }
}

impl Position {
    fn describe(self) -> &'static str {
        match self {
            Self::Input | Self::PatchInput => "an input",
            Self::VertexInput => "a per-vertex input",
            Self::Output => "an output",
            Self::PatchOutput => "a patch constant",
            Self::PrimitiveOutput => "a per-primitive output",
        }
    }
}

fn meaning(value: Option<SystemValue>, stage: Stage, position: Position) -> Meaning {
    use self::Position::{Input, Output, PatchInput, PatchOutput, PrimitiveOutput, VertexInput};
    use Stage::{Domain, Geometry, Hull, Mesh, Pixel, Vertex};
    use SystemValue::*;
    let is = |wanted_stage, wanted_position| (stage, position) == (wanted_stage, wanted_position);
    let is_vertex = position == VertexInput || position == Output && stage != Pixel || is(Pixel, Input);
    let is_patch = position == PatchOutput || is(Domain, Input);
    let is_attribute = is(Vertex, Input) || is_patch;
    let is_primitive_or_vertex = position == PrimitiveOutput || is_vertex && stage != Mesh;
    let (is_system, is_plain) = match value {
        None => (false, is_vertex || is_attribute || position == PrimitiveOutput),
        Some(value) => match value {
            SystemValue::Position | ClipDistance | CullDistance => (is_vertex, is_attribute),
            RenderTargetArrayIndex | ViewportArrayIndex => (is_primitive_or_vertex, is_attribute),
            ShadingRate => (is_primitive_or_vertex, false),
            InstanceID => (is(Vertex, Input), is_vertex && stage != Mesh),
            VertexID | StartVertexLocation | StartInstanceLocation => (is(Vertex, Input), false),
            PrimitiveID => {
                let is_read =
                    matches!(position, Input | PatchInput) && matches!(stage, Hull | Domain | Geometry | Pixel);
                (is_read || is(Geometry, Output) || position == PrimitiveOutput, false)
            }
            ViewID => (
                matches!(position, Input | PatchInput) && !matches!(stage, Stage::Compute | Stage::Amplification),
                false,
            ),
            OutputControlPointID => (is(Hull, Input), false),
            DomainLocation => (is(Domain, Input), false),
            GSInstanceID => (is(Geometry, Input), false),
            TessFactor | InsideTessFactor => (is_patch, false),
            IsFrontFace => (is(Pixel, Input) || is(Geometry, Output), false),
            SampleIndex | InnerCoverage | Barycentrics => (is(Pixel, Input), false),
            Coverage => (stage == Pixel, false),
            Target | Depth | DepthGreaterEqual | DepthLessEqual | StencilRef => (is(Pixel, Output), false),
            DispatchThreadID | GroupID | GroupIndex | GroupThreadID => {
                (position == Input && stage.has_thread_groups(), false)
            }
            CullPrimitive => (position == PrimitiveOutput || is(Pixel, Input), false),
            PrimitiveIndices => (false, false),
        },
    };
    match (is_system, is_plain) {
        (true, _) => Meaning::System,
        (_, true) => Meaning::Plain,
        _ => Meaning::Forbidden,
    }
}
