//! Modifiers, types, and the name and dimensions that follow them in a declaration.

use prismc_abi::{Interpolation, Norm, Orientation, Qualifiers, Scalar, TypeId};
use prismc_base::{Span, Symbol, TokenKind as T, kw};
use smallvec::SmallVec;

use crate::parser::{Parsed, Parser, Reported};
use crate::scope::{Entity, Name, ScopeId, Wanted};
use crate::words::{self, Word};

bitflags::bitflags! {
    /// Each is named as its keyword is spelt.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub(crate) struct Modifiers: u64 {
        // The same bits as `Interpolation`.
        const LINEAR = 1;
        const NOINTERPOLATION = 1 << 1;
        const NOPERSPECTIVE = 1 << 2;
        const CENTROID = 1 << 3;
        const SAMPLE = 1 << 4;

        const CENTER = 1 << 5;
        const CONST = 1 << 6;
        const VOLATILE = 1 << 7;
        const STATIC = 1 << 8;
        const EXTERN = 1 << 9;
        const UNIFORM = 1 << 10;
        const GROUPSHARED = 1 << 11;
        const SHARED = 1 << 12;
        const INLINE = 1 << 13;
        const EXPORT = 1 << 14;
        const PRECISE = 1 << 15;
        const GLOBALLYCOHERENT = 1 << 16;
        const ROW_MAJOR = 1 << 17;
        const COLUMN_MAJOR = 1 << 18;
        const UNORM = 1 << 19;
        const SNORM = 1 << 20;
        const UNSIGNED = 1 << 21;
        const IN = 1 << 22;
        const OUT = 1 << 23;
        const INOUT = 1 << 24;
        const POINT = 1 << 25;
        const LINE = 1 << 26;
        const TRIANGLE = 1 << 27;
        const LINEADJ = 1 << 28;
        const TRIANGLEADJ = 1 << 29;
        const VERTICES = 1 << 30;
        const INDICES = 1 << 31;
        const PRIMITIVES = 1 << 32;
        const PAYLOAD = 1 << 33;
        const TYPEDEF = 1 << 34;

        const SMOOTH = Self::LINEAR.bits() | Self::NOPERSPECTIVE.bits() | Self::CENTROID.bits() | Self::SAMPLE.bits()
            | Self::CENTER.bits();
        const INTERPOLATION = Self::SMOOTH.bits() | Self::NOINTERPOLATION.bits();
        const PRIMITIVE = Self::POINT.bits() | Self::LINE.bits() | Self::TRIANGLE.bits() | Self::LINEADJ.bits()
            | Self::TRIANGLEADJ.bits();
        const MESH = Self::VERTICES.bits() | Self::INDICES.bits() | Self::PRIMITIVES.bits() | Self::PAYLOAD.bits();
        const PASSING = Self::IN.bits() | Self::OUT.bits() | Self::INOUT.bits();
        /// Those that become part of the type.
        const OF_TYPE = Self::ROW_MAJOR.bits() | Self::COLUMN_MAJOR.bits() | Self::UNORM.bits() | Self::SNORM.bits()
            | Self::UNSIGNED.bits();
        /// Those that are ordinary names unless a type follows.
        const CONTEXTUAL = Self::MESH.bits() | Self::SAMPLE.bits() | Self::CENTER.bits() | Self::PRECISE.bits()
            | Self::GLOBALLYCOHERENT.bits();
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Specifiers {
    pub ty: TypeId,
    pub modifiers: Modifiers,
    pub span: Span,
    /// The type is an object of the effects framework, and `ty` means nothing.
    pub is_effect: bool,
    /// The body of a struct or an enum is among them.
    pub defines_type: bool,
}

impl Specifiers {
    #[inline]
    pub fn has(&self, any_of: Modifiers) -> bool {
        self.modifiers.intersects(any_of)
    }

    #[inline]
    pub fn qualifiers(&self) -> Qualifiers {
        let interpolation = Interpolation::from_bits_truncate(self.modifiers.bits() as u8);
        Qualifiers { interpolation, precise: self.has(Modifiers::PRECISE), ..Qualifiers::default() }
    }
}

impl Modifiers {
    #[inline]
    pub fn of(symbol: Symbol) -> Self {
        macro_rules! by_keyword {
            ($($name:ident)+) => {
                match symbol {
                    $(kw::$name => Self::$name,)+
                    _ => Self::empty(),
                }
            };
        }
        by_keyword!(LINEAR NOINTERPOLATION NOPERSPECTIVE CENTROID SAMPLE CENTER CONST VOLATILE STATIC EXTERN UNIFORM
            GROUPSHARED SHARED INLINE EXPORT PRECISE GLOBALLYCOHERENT ROW_MAJOR COLUMN_MAJOR UNORM SNORM UNSIGNED IN OUT
            INOUT POINT LINE TRIANGLE LINEADJ TRIANGLEADJ VERTICES INDICES PRIMITIVES PAYLOAD TYPEDEF)
    }

    fn first_keyword(self) -> String {
        self.iter_names().next().map_or_else(String::new, |(name, _)| name.to_lowercase())
    }
}

impl Parser<'_> {
    /// The modifier under the cursor, if a type is still to come.
    #[inline]
    pub fn modifier(&self) -> Modifiers {
        let modifier = Modifiers::of(self.token.symbol);
        if modifier.intersects(Modifiers::CONTEXTUAL)
            && (self.peek(1).kind != T::Ident || self.lookup(self.token.symbol, Wanted::TypeOrNamespace).is_some())
        {
            return Modifiers::empty();
        }
        modifier
    }

    /// Whether the cursor is at a type that is not the start of a constructor.
    #[inline]
    pub fn at_declaration(&mut self) -> Parsed<bool> {
        Ok(self.token_after_type()?.is_some_and(|kind| kind != T::LParen))
    }

    #[inline]
    fn token_after_type(&mut self) -> Parsed<Option<T>> {
        if !matches!(self.token.kind, T::Ident | T::ColonColon) {
            return Ok(None);
        }
        let symbol = self.token.symbol;
        if (symbol.0 as usize) < kw::COUNT
            && (!self.modifier().is_empty()
                || matches!(
                    symbol,
                    kw::STRUCT | kw::CLASS | kw::INTERFACE | kw::ENUM | kw::TYPENAME | kw::GNU_DECLTYPE
                ))
        {
            return Ok(Some(T::Ident));
        }
        let start = self.cursor();
        let is_type = matches!(self.path()?.entity, Entity::Type { .. } | Entity::EffectType);
        let next = self.token.kind;
        self.rewind(start);
        Ok(is_type.then_some(next))
    }

    /// Modifiers and a type. An unknown type is reported and becomes the error type.
    #[inline]
    pub fn specifiers(&mut self) -> Parsed<Specifiers> {
        if let Some(ty) = self.undeclared_numeric(self.token.symbol)
            && self.peek(1).symbol.0 as usize >= kw::COUNT
            && (!ty.is_matrix() || self.pack_matrix.is_empty())
        {
            let span = self.token.span();
            self.advance();
            return Ok(Specifiers { ty, modifiers: Modifiers::empty(), span, is_effect: false, defines_type: false });
        }
        self.general_specifiers()
    }

    #[inline(never)]
    fn general_specifiers(&mut self) -> Parsed<Specifiers> {
        let start = self.token.span();
        let mut specifiers = Specifiers {
            ty: TypeId::ERROR,
            modifiers: Modifiers::empty(),
            span: start,
            is_effect: false,
            defines_type: false,
        };
        loop {
            let modifier = self.modifier();
            if modifier.is_empty() {
                break;
            }
            self.add_modifier(&mut specifiers, modifier);
        }
        self.type_specifier(&mut specifiers)?;
        while let kw::CONST | kw::VOLATILE | kw::STATIC | kw::INLINE | kw::TYPEDEF = self.token.symbol {
            self.add_modifier(&mut specifiers, Modifiers::of(self.token.symbol));
        }
        specifiers.span = self.span_from(start);
        if specifiers.has(Modifiers::OF_TYPE) {
            specifiers.ty = self.modified_type(&specifiers);
        }
        if !self.pack_matrix.is_empty() {
            let governing = self.pack_matrix.partition_point(|&(first, _)| first < self.at);
            if let Some(&(_, orientation)) = self.pack_matrix[..governing].last() {
                specifiers.ty = self.orient(specifiers.ty, orientation);
            }
        }
        Ok(specifiers)
    }

    #[inline]
    fn add_modifier(&mut self, specifiers: &mut Specifiers, modifier: Modifiers) {
        if !(Modifiers::CONST | Modifiers::INLINE).contains(modifier) && !specifiers.modifiers.is_empty() {
            let clashing = specifiers.modifiers & incompatible_with(modifier);
            if !clashing.is_empty() {
                let (old, new) = (clashing.first_keyword(), modifier.first_keyword());
                report!(self, "modifier", self.token.span(), "`{new}` cannot be combined with `{old}`");
            }
        }
        specifiers.modifiers |= modifier;
        self.advance();
    }

    #[inline]
    fn type_specifier(&mut self, specifiers: &mut Specifiers) -> Parsed<()> {
        specifiers.ty = match self.token.symbol {
            kw::STRUCT | kw::CLASS | kw::INTERFACE | kw::ENUM => {
                let ty = self.nested(if self.token.symbol == kw::ENUM {
                    Self::enum_specifier
                } else {
                    Self::struct_specifier
                })?;
                specifiers.defines_type = self.tokens[self.at as usize - 1].kind == T::RBrace;
                ty
            }
            kw::GNU_DECLTYPE => self.decltype()?,
            _ => {
                self.eat_word(kw::TYPENAME);
                if !matches!(self.token.kind, T::Ident | T::ColonColon) {
                    return Err(self.unexpected("a type"));
                }
                let path = self.path()?;
                let entity = match path.entity {
                    Entity::Template(id) => self.instantiate(id, &[], path.span).unwrap_or(Entity::Poisoned),
                    // Parameters are read late, when a later member may have taken the name of their type.
                    Entity::Field(_) | Entity::Overloads(_)
                        if self.context.function.is_none() && path.qualifier.is_none() =>
                    {
                        self.lookup(path.name, Wanted::TypeOrNamespace).unwrap_or(path.entity)
                    }
                    other => other,
                };
                match entity {
                    Entity::Type { ty, is_const } => {
                        if is_const {
                            specifiers.modifiers |= Modifiers::CONST;
                        }
                        ty
                    }
                    Entity::EffectType => {
                        specifiers.is_effect = true;
                        TypeId::VOID
                    }
                    _ => self.not_a_type(crate::path::Path { entity, ..path })?,
                }
            }
        };
        Ok(())
    }

    /// Lets the declaration go on when a name follows, so that the name's uses are not reported too.
    #[cold]
    fn not_a_type(&mut self, path: crate::path::Path) -> Parsed<TypeId> {
        let text = self.text(path.name);
        match path.entity {
            Entity::Poisoned => {}
            Entity::Undeclared => drop(self.undeclared(path, "type")),
            _ => drop(report!(self, "not-a-type", path.span, "`{text}` is not a type")),
        }
        if self.is(T::Lt) {
            self.skip_angles()?;
        }
        if self.is(T::Ident) && !words::is_reserved(self.token.symbol) { Ok(TypeId::ERROR) } else { Err(Reported) }
    }

    fn decltype(&mut self) -> Parsed<TypeId> {
        self.advance();
        self.expect(T::LParen)?;
        let operand = self.unevaluated(Self::expression)?;
        self.expect(T::RParen)?;
        let ty = self.type_of(operand);
        Ok(self.without_literal(ty))
    }

    fn modified_type(&mut self, specifiers: &Specifiers) -> TypeId {
        let mut ty = self.types.innermost(specifiers.ty).0;
        if ty == TypeId::ERROR {
            return ty;
        }
        for modifier in (specifiers.modifiers & Modifiers::OF_TYPE).iter() {
            let scalar = ty.numeric().map(|numeric| numeric.scalar);
            let is_float = scalar.is_some_and(Scalar::is_float);
            ty = match (modifier, scalar) {
                (Modifiers::ROW_MAJOR, _) if ty.is_matrix() => ty.oriented(Orientation::RowMajor),
                (Modifiers::COLUMN_MAJOR, _) if ty.is_matrix() => ty.oriented(Orientation::ColumnMajor),
                (Modifiers::UNORM, _) if is_float => ty.normalised(Norm::Unorm),
                (Modifiers::SNORM, _) if is_float => ty.normalised(Norm::Snorm),
                (Modifiers::UNSIGNED, Some(scalar)) if scalar.is_integer() => {
                    let unsigned = ty.with_scalar(crate::convert::unsigned(scalar));
                    ty.orientation().map_or(unsigned, |orientation| unsigned.oriented(orientation))
                }
                _ => {
                    let keyword = modifier.first_keyword();
                    report!(self, "modifier", specifiers.span, "`{keyword}` does not apply to `{}`", self.show(ty));
                    ty
                }
            };
        }
        self.with_innermost(specifiers.ty, ty)
    }

    /// Decides the orientation of a matrix, or an array of them, that has none yet.
    #[inline]
    pub fn orient(&mut self, ty: TypeId, orientation: Orientation) -> TypeId {
        let inner = if ty.is_numeric() { ty } else { self.types.innermost(ty).0 };
        if inner.is_matrix() && inner.orientation().is_none() {
            return self.with_innermost(ty, inner.oriented(orientation));
        }
        ty
    }

    /// An array type with the dimensions of `ty` around another element.
    pub fn with_innermost(&mut self, ty: TypeId, innermost: TypeId) -> TypeId {
        match self.types.as_array(ty) {
            Some((element, length)) => {
                let element = self.with_innermost(element, innermost);
                self.types.array(element, length)
            }
            None => innermost,
        }
    }

    /// Reports modifiers that make no sense on `what`.
    #[inline]
    pub fn allow_modifiers(&mut self, specifiers: &Specifiers, allowed: Modifiers, what: &str) {
        if !((Modifiers::CONST | Modifiers::STATIC | Modifiers::PASSING) & allowed).contains(specifiers.modifiers) {
            self.check_modifiers(specifiers, allowed, what);
        }
    }

    fn check_modifiers(&mut self, specifiers: &Specifiers, allowed: Modifiers, what: &str) {
        let stray = specifiers.modifiers - allowed - Modifiers::OF_TYPE - Modifiers::PRECISE;
        if !stray.is_empty() {
            report!(self, "modifier", specifiers.span, "`{}` is not allowed on {what}", stray.first_keyword());
        }
        if specifiers.has(Modifiers::GLOBALLYCOHERENT) && specifiers.ty != TypeId::ERROR {
            let object = self.types.object(self.types.innermost(specifiers.ty).0);
            if !object.is_some_and(|object| object.is_writable()) {
                report!(self, "modifier", specifiers.span, "`globallycoherent` applies only to writable resources");
            }
        }
    }

    /// A type with no declared name, as in a cast.
    pub fn type_name(&mut self) -> Parsed<Specifiers> {
        let mut specifiers = self.specifiers()?;
        let allowed = Modifiers::CONST | Modifiers::VOLATILE | Modifiers::GLOBALLYCOHERENT;
        self.allow_modifiers(&specifiers, allowed, "a type");
        specifiers.ty = self.dimensions(specifiers.ty)?;
        if specifiers.ty == TypeId::ERROR { Err(Reported) } else { Ok(specifiers) }
    }

    #[inline]
    pub fn declared_name(&mut self) -> Parsed<Name> {
        let (token, at) = (self.token, self.at);
        if token.kind != T::Ident || words::is_reserved(token.symbol) {
            return Err(self.bad_name());
        }
        self.advance();
        Ok(Name { symbol: token.symbol, span: token.span(), at })
    }

    #[cold]
    fn bad_name(&mut self) -> Reported {
        let span = self.token.span();
        match self.token.kind {
            T::Star => drop(report!(self, "pointer", span, "HLSL has no pointers")),
            T::Amp | T::AmpAmp => {
                report!(self, "pointer", span, "HLSL has no references").help("an `inout` parameter is copied back");
            }
            T::Ident => drop(report!(self, "reserved", span, "`{}` is a keyword", self.text(self.token.symbol))),
            _ => return self.unexpected("a name"),
        }
        Reported
    }

    /// A declared name that may be an operator, or a member of an earlier struct or namespace.
    #[inline]
    pub fn qualified_name(&mut self) -> Parsed<(Option<ScopeId>, Name)> {
        if self.token.symbol.0 as usize >= kw::COUNT && !matches!(self.peek(1).kind, T::ColonColon | T::Lt) {
            return Ok((None, self.declared_name()?));
        }
        self.compound_name()
    }

    fn compound_name(&mut self) -> Parsed<(Option<ScopeId>, Name)> {
        let mut qualifier = self.eat(T::ColonColon).then_some(ScopeId::GLOBAL);
        while self.at_qualifier()? {
            let path = self.segment(qualifier)?;
            qualifier = Some(self.scope_of(path)?);
            self.expect(T::ColonColon)?;
        }
        if self.token.symbol != kw::OPERATOR {
            return Ok((qualifier, self.declared_name()?));
        }
        let at = self.at;
        let (symbol, span) = self.member_name()?;
        Ok((qualifier, Name { symbol, span, at }))
    }

    #[inline]
    fn at_qualifier(&mut self) -> Parsed<bool> {
        let next = self.peek(1).kind;
        if next != T::Lt || !self.is_template_name(self.token.symbol) {
            return Ok(next == T::ColonColon);
        }
        let start = self.cursor();
        self.advance();
        self.skip_angles()?;
        let is_qualifier = self.is(T::ColonColon);
        self.rewind(start);
        Ok(is_qualifier)
    }

    /// Whether a `<` after this name would open template arguments, as far as can be told without looking it up.
    pub fn is_template_name(&mut self, name: Symbol) -> bool {
        self.tables.slot(name).template_stamp >= self.tables.epoch
            || matches!(name, kw::VECTOR | kw::MATRIX | kw::TEMPLATE)
            || matches!(self.word(name), Word::Object(..))
    }

    /// Wraps `element` in the array dimensions under the cursor.
    #[inline]
    pub fn dimensions(&mut self, element: TypeId) -> Parsed<TypeId> {
        if self.is(T::LBracket) { self.array_type(element) } else { Ok(element) }
    }

    fn array_type(&mut self, element: TypeId) -> Parsed<TypeId> {
        let start = self.token.span();
        let mut lengths = SmallVec::<[u32; 4]>::new();
        while self.eat(T::LBracket) {
            lengths.push(if self.is(T::RBracket) { 0 } else { self.array_length()? });
            self.expect(T::RBracket)?;
        }
        let span = self.span_from(start);
        match element {
            TypeId::ERROR => return Ok(element),
            TypeId::VOID | TypeId::STRING => {
                bail!(self, "array", span, "there are no arrays of `{}`", self.show(element))
            }
            _ => {}
        }
        self.complete(element, span)?;
        let mut ty = element;
        for &length in lengths.iter().rev() {
            if matches!(self.types.as_array(ty), Some((_, 0))) {
                bail!(self, "array", span, "only the first dimension of an array may be left out");
            }
            ty = self.types.array(ty, length);
            self.check_size(self.measure(ty), span)?;
        }
        Ok(ty)
    }

    fn array_length(&mut self) -> Parsed<u32> {
        let length = self.bracketed(false, Self::conditional)?;
        match self.integer_constant(length, "the length of an array")? {
            value @ 1.. => Ok(value.try_into().unwrap_or(u32::MAX)),
            value => bail!(self, "array", self.span_of(length), "the length of an array must be positive, not {value}"),
        }
    }
}

fn incompatible_with(modifier: Modifiers) -> Modifiers {
    use Modifiers as M;
    const PAIRS: [(M, M); 11] = [
        (M::ROW_MAJOR, M::COLUMN_MAJOR),
        (M::UNORM, M::SNORM),
        (M::NOINTERPOLATION, M::SMOOTH),
        (M::STATIC, M::EXTERN.union(M::UNIFORM).union(M::SHARED).union(M::EXPORT)),
        (M::GROUPSHARED, M::EXTERN),
        (M::UNIFORM, M::INTERPOLATION.union(M::PRIMITIVE).union(M::OUT).union(M::INOUT)),
        (M::PRIMITIVE, M::INTERPOLATION.union(M::PRIMITIVE)),
        (M::MESH, M::MESH),
        (M::INOUT, M::PASSING),
        (M::IN, M::IN),
        (M::OUT, M::OUT),
    ];
    let other_side = |this: M, other: M| if this.contains(modifier) { other } else { M::empty() };
    let all =
        PAIRS.iter().fold(M::empty(), |all, &(left, right)| all | other_side(left, right) | other_side(right, left));
    if M::PASSING.contains(modifier) { all } else { all - modifier }
}
