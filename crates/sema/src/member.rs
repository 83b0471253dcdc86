//! Fields, swizzles and subscripts.

use prismc_abi::{ObjectKind, Scalar, Shape, Type, TypeId, arithmetic};
use prismc_base::{Span, Symbol, TokenKind as T, kw};

use crate::parser::{Parsed, Parser, Reported};
use crate::scope::{Entity, ScopeKind, Wanted};
use crate::tree::{ExprId, ExprKind};

impl Parser<'_> {
    /// Reads what follows `base.`
    pub fn member(&mut self, base: ExprId) -> Parsed<ExprId> {
        let ty = self.type_of(base);
        if ty.is_numeric() {
            let token = self.word_token("a swizzle")?;
            return self.swizzle(base, token.symbol, token.span());
        }
        self.eat_word(kw::TEMPLATE);
        let base = self.contents(base);
        match self.types.get(self.type_of(base)) {
            Type::Struct(_) => self.struct_member(base),
            Type::Object(object) => self.object_member(base, object),
            other => {
                let token = self.word_token("a member")?;
                match other {
                    Type::Array { length: length @ 1.., .. } if self.text(token.symbol) == "Length" => {
                        self.length(length, token.span())
                    }
                    Type::Enum { scalar, .. } => {
                        let value = self.converted(base, TypeId::of_scalar(scalar));
                        self.swizzle(value, token.symbol, token.span())
                    }
                    _ => bail!(self, "no-member", token.span(), "`{}` has no members", self.show(ty)),
                }
            }
        }
    }

    pub fn length(&mut self, length: u32, span: Span) -> Parsed<ExprId> {
        if self.options.year > 2016 && !self.options.fxc {
            bail!(self, "language-version", span, "`Length` exists only in HLSL 2016");
        }
        Ok(self.constant(length.into(), TypeId::U32, span))
    }

    fn struct_member(&mut self, mut base: ExprId) -> Parsed<ExprId> {
        let start = self.span_of(base);
        if self.peek(1).kind == T::ColonColon {
            base = self.named_base(base)?;
        }
        let ty = self.type_of(base);
        let (name, span) = self.member_name()?;
        if let Some(index) = self.find_field(ty, name) {
            return self.field_at(base, index, name, start.to(span));
        }
        match self.lookup_member(ty, name, Wanted::Anything) {
            Some(Entity::Field(owner)) => {
                let base = self.base_of(base, owner);
                self.select_field(base, name, start.to(span))
            }
            Some(Entity::Overloads(latest)) => self.method_call(base, latest, (name, span)),
            Some(Entity::Variable(id)) => {
                let value = self.variable(id, span)?;
                Ok(self.after(base, value))
            }
            Some(Entity::Constant(value)) => Ok(self.after(base, value)),
            Some(Entity::Poisoned) => Err(Reported),
            _ => {
                let message = format!("`{}` has no member `{}`", self.show(ty), self.text(name));
                let scope = self.record(ty).map(|record| record.scope);
                Err(self.unknown("no-member", (name, span), message, |parser| parser.names_in(scope)))
            }
        }
    }

    /// Reads the qualifiers of `object.Base::member`.
    fn named_base(&mut self, object: ExprId) -> Parsed<ExprId> {
        let (start, mut scope) = (self.token.span(), None);
        while self.peek(1).kind == T::ColonColon {
            let path = self.segment(scope)?;
            scope = Some(self.scope_of(path)?);
            self.advance();
        }
        match scope.map(|scope| self.tables.scopes[scope].kind) {
            Some(ScopeKind::Record(base)) if self.lineage(self.type_of(object)).any(|ty| ty == base) => {
                Ok(self.base_of(object, base))
            }
            _ => bail!(
                self,
                "no-member",
                self.span_from(start),
                "this is not a base of `{}`",
                self.show(self.type_of(object))
            ),
        }
    }

    /// `value`, once an object that it does not need has had its side effects.
    pub fn after(&mut self, object: ExprId, value: ExprId) -> ExprId {
        match self.program.exprs[object].kind {
            ExprKind::Variable(_) => value,
            _ => self.add(ExprKind::Comma(object, value), self.type_of(value), self.span_of(value)),
        }
    }

    /// `this`, as the struct that has the member `name`.
    pub fn this_as(&mut self, owner: TypeId, name: Symbol, span: Span) -> Parsed<ExprId> {
        match self.context.this {
            Some(this) if self.lineage(self.program.variables[this].ty).any(|ty| ty == owner) => {
                let this = self.variable(this, span)?;
                Ok(self.base_of(this, owner))
            }
            _ => bail!(self, "no-object", span, "`{}` is not static, so it needs an object", self.text(name)),
        }
    }

    /// A field that the struct is known to have.
    pub fn select_field(&mut self, base: ExprId, name: Symbol, span: Span) -> Parsed<ExprId> {
        let index = self.find_field(self.type_of(base), name).expect("lookup found the field");
        self.field_at(base, index, name, span)
    }

    #[inline]
    fn field_at(&mut self, base: ExprId, index: u32, name: Symbol, span: Span) -> Parsed<ExprId> {
        let field = &self.types.fields(self.type_of(base))[index as usize];
        let (ty, is_named, part) =
            (field.ty, field.name == name, field.bit_fields.iter().find(|part| part.name == name).copied());
        let unit = self.add(ExprKind::Field(base, index), ty, span);
        match part {
            Some(part) => {
                Ok(self.add(ExprKind::BitField { unit, offset: part.offset, width: part.width }, part.ty, span))
            }
            None if ty == TypeId::ERROR => Err(Reported),
            None if is_named => Ok(unit),
            None => self.select_field(unit, name, span),
        }
    }

    fn swizzle(&mut self, base: ExprId, name: Symbol, name_span: Span) -> Parsed<ExprId> {
        let (ty, span) = (self.type_of(base), self.span_of(base).to(name_span));
        let (shape, text) = (ty.shape(), self.text(name));
        let lanes = if ty.is_matrix() { matrix_lanes(text, shape) } else { vector_lanes(text, shape.columns()) };
        let (lanes, count) = match lanes {
            Ok(lanes) => lanes,
            Err(fault) => bail!(self, "swizzle", name_span, "`{text}` is not a swizzle of `{ty:?}`: {fault}"),
        };
        let result = TypeId::of_lanes(ty.scalar(), count as u32);
        Ok(if shape == Shape::Scalar {
            self.converted(base, result)
        } else {
            self.add(ExprKind::Swizzle(base, lanes), result, span)
        })
    }

    pub fn index(&mut self, mut base: ExprId, index: ExprId, span: Span) -> Parsed<ExprId> {
        let ty = self.type_of(base);
        let (element, length) = match self.types.get(ty) {
            Type::Array { element, length } => (element, length),
            Type::Numeric(numeric) if numeric.shape != Shape::Scalar => {
                let settled = self.without_literal(ty);
                base = self.converted(base, settled);
                match numeric.shape {
                    Shape::Matrix(rows, columns) => (TypeId::of(settled.scalar(), Shape::Vector(columns)), rows.into()),
                    shape => (TypeId::of_scalar(settled.scalar()), shape.columns()),
                }
            }
            Type::Struct(_) => return self.overloaded_operator(T::LBracket, base, &[index], span),
            Type::Object(object) if object.kind.is_patch() => (object.element, object.count),
            Type::Object(object) if object.kind == ObjectKind::StructuredBuffer => (object.element, 0),
            Type::Object(object) if has_texels(object.kind) => {
                let coordinates = self.convert(index, TypeId::of_lanes(Scalar::U32, object.kind.coordinates()))?;
                return Ok(self.add(ExprKind::Index(base, coordinates), object.element.plain(), span));
            }
            _ => bail!(self, "subscript", self.span_of(base), "`{}` cannot be indexed", self.show(ty)),
        };
        let index = self.position(index, self.types.object(ty).is_some())?;
        if let Some(bits) = self.known(index).filter(|&bits| length != 0 && bits >= length.into())
            && (ty.is_numeric() && !self.tables.scopes[self.context.scope].in_template || !self.context.flow.is_dead)
        {
            let value = arithmetic::to_integer(self.type_of(index).scalar(), bits);
            bail!(self, "out-of-bounds", self.span_of(index), "index {value} is out of bounds for `{}`", self.show(ty));
        }
        Ok(self.add(ExprKind::Index(base, index), element, span))
    }

    /// An index as an `int` or a `uint`.
    #[inline]
    fn position(&mut self, index: ExprId, may_truncate: bool) -> Parsed<ExprId> {
        let ty = self.type_of(index);
        if matches!(ty, TypeId::I32 | TypeId::U32) {
            return Ok(index);
        }
        match self.types.underlying(ty).filter(|it| may_truncate || it.shape.components() == 1) {
            Some(numeric) => self.convert(index, if numeric.scalar.is_signed() { TypeId::I32 } else { TypeId::U32 }),
            None => bail!(self, "subscript", self.span_of(index), "an index must be a scalar, not `{}`", self.show(ty)),
        }
    }
}

fn has_texels(kind: ObjectKind) -> bool {
    use ObjectKind::*;
    kind.dimensions() > 0
        && !kind.is_cube()
        && !matches!(kind, FeedbackTexture2D | FeedbackTexture2DArray | SubpassInput | SubpassInputMS)
}

type Lanes = Result<([u8; 4], usize), &'static str>;

const TOO_MANY_LANES: &str = "it names more than four components";
const OUT_OF_RANGE: &str = "it names a component that is not there";

fn vector_lanes(text: &str, length: u32) -> Lanes {
    let mut lanes = [0; 4];
    let mut sets = 0;
    for (at, letter) in text.bytes().enumerate() {
        let (lane, set) = match letter {
            b'x' => (0, 1),
            b'y' => (1, 1),
            b'z' => (2, 1),
            b'w' => (3, 1),
            b'r' => (0, 2),
            b'g' => (1, 2),
            b'b' => (2, 2),
            b'a' => (3, 2),
            _ => return Err("the components are `xyzw` or `rgba`"),
        };
        *lanes.get_mut(at).ok_or(TOO_MANY_LANES)? = lane;
        sets |= set;
    }
    match sets {
        3 => Err("it mixes `xyzw` with `rgba`"),
        _ if lanes.iter().any(|&lane| u32::from(lane) >= length) => Err(OUT_OF_RANGE),
        _ => Ok((lanes, text.len())),
    }
}

fn matrix_lanes(text: &str, shape: Shape) -> Lanes {
    let (mut lanes, mut count) = ([0; 4], 0);
    let mut rest = text.as_bytes();
    let is_zero_based = text.starts_with("_m");
    while !rest.is_empty() {
        let (row, column);
        (row, column, rest) = match (is_zero_based, rest) {
            (true, [b'_', b'm', row @ b'0'..=b'9', column @ b'0'..=b'9', rest @ ..]) => {
                (row - b'0', column - b'0', rest)
            }
            (false, [b'_', row @ b'1'..=b'9', column @ b'1'..=b'9', rest @ ..]) => (row - b'1', column - b'1', rest),
            _ => return Err("the components are all like `_m00` or all like `_11`"),
        };
        if u32::from(row) >= shape.rows() || u32::from(column) >= shape.columns() {
            return Err(OUT_OF_RANGE);
        }
        *lanes.get_mut(count).ok_or(TOO_MANY_LANES)? = row * 4 + column;
        count += 1;
    }
    Ok((lanes, count))
}
