//! The built-in type constructors: `vector<T, N>`, `matrix<T, R, C>` and the objects.

use prismc_abi::{Access, Object, ObjectKind, Orientation, Scalar, Shape, Type, TypeId};
use prismc_base::{Span, TokenKind as T, kw};

use crate::measure::Holds;
use crate::parser::{Parsed, Parser};
use crate::template::{Argument, Arguments};
use crate::words::Word;

const FLOAT4: TypeId = TypeId::of_lanes(Scalar::F32, 4);
const MAX_CONTROL_POINTS: u32 = 32;
const MAX_SAMPLES: u32 = 128;

impl Parser<'_> {
    /// Reads what follows `vector` or `matrix`.
    pub fn shaped_type(&mut self, is_matrix: bool, span: Span) -> Parsed<TypeId> {
        let arguments = self.optional_arguments(if is_matrix { 3 } else { 2 }, span)?;
        let element = self.type_argument(&arguments, Some(TypeId::F32), span)?;
        if !element.is_numeric() || element.shape() != Shape::Scalar {
            bail!(self, "template-arguments", span, "the components must be scalars, not `{}`", self.show(element));
        }
        let first = self.count_argument(arguments.get(1), Some(4), (1, 4), span)? as u8;
        let second = self.count_argument(arguments.get(2), Some(4), (1, 4), span)? as u8;
        let ty =
            TypeId::of(element.scalar(), if is_matrix { Shape::Matrix(first, second) } else { Shape::Vector(first) });
        Ok(element.norm().map_or(ty, |norm| ty.normalised(norm)))
    }

    /// Reads what follows the name of an object type.
    pub fn object_type(&mut self, kind: ObjectKind, access: Access, span: Span) -> Parsed<TypeId> {
        use ObjectKind::*;
        let (element, count) = match kind {
            ByteAddressBuffer | SamplerState | SamplerComparisonState | RaytracingAccelerationStructure => {
                (TypeId::VOID, 0)
            }
            RayQuery | FeedbackTexture2D | FeedbackTexture2DArray => {
                let arguments = self.optional_arguments(1, span)?;
                let greatest = if kind == RayQuery { u32::MAX } else { 1 };
                (TypeId::VOID, self.count_argument(arguments.first(), None, (0, greatest), span)?)
            }
            InputPatch | OutputPatch => {
                let arguments = self.optional_arguments(2, span)?;
                let element = self.stored_element(&arguments, span)?;
                (element, self.count_argument(arguments.get(1), None, (1, MAX_CONTROL_POINTS), span)?)
            }
            ConstantBuffer | TextureBuffer => {
                let arguments = self.optional_arguments(1, span)?;
                let element = self.stored_element(&arguments, span)?;
                if self.record(element).is_none() {
                    bail!(self, "template-arguments", span, "`{kind:?}` holds a struct, not `{}`", self.show(element));
                }
                (element, 0)
            }
            _ if kind.is_structured() || kind.is_stream() => {
                let first = self.peek(1).symbol;
                let arguments = self.optional_arguments(1, span)?;
                let element = self.stored_element(&arguments, span)?;
                // In FXC neither `/Zpr` nor a pragma reaches a matrix that is spelt out here.
                let is_fixed = self.options.fxc
                    && element.is_matrix()
                    && (first == kw::MATRIX || matches!(self.word(first), Word::Numeric(..)));
                (if is_fixed { element.oriented(Orientation::ColumnMajor) } else { element }, 0)
            }
            _ => {
                let has_samples = matches!(kind, Texture2DMS | Texture2DMSArray);
                let arguments = self.optional_arguments(1 + usize::from(has_samples), span)?;
                let default = (access == Access::Read && !has_samples).then_some(FLOAT4);
                let element = self.type_argument(&arguments, default, span)?;
                if !element.is_numeric() || element.is_matrix() {
                    let shown = self.show(element);
                    bail!(self, "template-arguments", span, "a texel must be a scalar or a vector, not `{shown}`");
                }
                if element.scalar().bits() * element.lanes() > 128 {
                    bail!(self, "template-arguments", span, "a texel must fit in four 32-bit components");
                }
                (element, self.count_argument(arguments.get(1), Some(0), (0, MAX_SAMPLES), span)?)
            }
        };
        Ok(self.types.intern(Type::Object(Object { kind, access, element, count })))
    }

    fn optional_arguments(&mut self, most: usize, span: Span) -> Parsed<Arguments> {
        let arguments = if self.is(T::Lt) { self.template_arguments()? } else { Arguments::new() };
        if arguments.len() > most {
            bail!(self, "template-arguments", self.span_from(span), "too many template arguments");
        }
        Ok(arguments)
    }

    /// The element of a buffer, a patch or a stream.
    fn stored_element(&mut self, arguments: &[Argument], span: Span) -> Parsed<TypeId> {
        let element = self.type_argument(arguments, None, span)?;
        self.complete(element, span)?;
        if self.measure(element).holds.intersects(Holds::OBJECTS | Holds::OPAQUE | Holds::UNBOUNDED) {
            bail!(self, "template-arguments", span, "`{}` cannot be stored in a buffer", self.show(element));
        }
        Ok(self.orient(element, self.options.orientation))
    }

    fn type_argument(&mut self, arguments: &[Argument], default: Option<TypeId>, span: Span) -> Parsed<TypeId> {
        match (arguments.first(), default) {
            (Some(&Argument::Type { ty, .. }), _) | (None, Some(ty)) => Ok(ty),
            _ => bail!(
                self,
                "template-arguments",
                span,
                "this type needs an element type as its first template argument"
            ),
        }
    }

    fn count_argument(
        &mut self,
        argument: Option<&Argument>,
        default: Option<u32>,
        (least, greatest): (u32, u32),
        span: Span,
    ) -> Parsed<u32> {
        match (argument, default) {
            (Some(&Argument::Value { value, .. }), _) => match u32::try_from(value) {
                Ok(count) if (least..=greatest).contains(&count) => Ok(count),
                _ => bail!(self, "template-arguments", span, "{value} is not between {least} and {greatest}"),
            },
            (None, Some(count)) => Ok(count),
            _ => bail!(self, "template-arguments", span, "this type needs an integer constant as a template argument"),
        }
    }
}
