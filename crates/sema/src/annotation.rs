//! What follows a declared name: semantics, registers and `packoffset`.

use prismc_abi::{Qualifiers, Register, RegisterClass, Semantic, Stage};
use prismc_base::{Span, Token, TokenKind as T, kw};
use smallvec::SmallVec;

use crate::parser::{Parsed, Parser};

pub(crate) const ROW_BYTES: u32 = 16;
const COMPONENT_BYTES: u32 = 4;

// The stages that a payload access qualifier names, at their places in `Qualifiers::payload_access`.
const CALLER: u16 = 1;
const CLOSEST_HIT: u16 = 1 << 4;
const MISS: u16 = 1 << 8;
const ANY_HIT: u16 = 1 << 12;
const LAST_STAGE: u16 = CLOSEST_HIT | MISS;

/// Where a global asks to be put.
#[derive(Default)]
pub(crate) struct Placement {
    pub registers: SmallVec<[Request; 1]>,
    pub pack_offset: Option<(u32, Span)>,
}

/// One `register(...)`.
#[derive(Clone, Copy)]
pub(crate) struct Request {
    /// The letter in lower case, and the number.
    pub slot: Option<(u8, u32)>,
    pub space: Option<u32>,
    /// It names the target's profile, and so beats one that names none.
    pub is_specific: bool,
    pub span: Span,
}

impl Request {
    pub fn class(self) -> Option<RegisterClass> {
        match self.slot?.0 {
            b'b' => Some(RegisterClass::ConstantBuffer),
            b't' => Some(RegisterClass::ShaderResource),
            b'u' => Some(RegisterClass::UnorderedAccess),
            b's' => Some(RegisterClass::Sampler),
            _ => None,
        }
    }

    pub fn register(self) -> Register {
        Register { slot: self.class().zip(self.slot.map(|(_, number)| number)), space: self.space }
    }

    /// The byte offset of `register(c5)`.
    pub fn constant_offset(self) -> Option<u32> {
        self.slot.filter(|&(letter, _)| letter == b'c').map(|(_, row)| row.saturating_mul(ROW_BYTES))
    }
}

impl Parser<'_> {
    /// Reads the annotations of anything but a global.
    #[inline]
    pub fn semantics(&mut self, qualifiers: &mut Qualifiers) -> Parsed<()> {
        if matches!(self.token.kind, T::Colon | T::Lt)
            && let Some((_, span)) = self.annotations(qualifiers)?.pack_offset
        {
            report!(self, "packoffset", span, "`packoffset` is allowed only in a `cbuffer` or `tbuffer`");
        }
        Ok(())
    }

    #[inline]
    pub fn annotations(&mut self, qualifiers: &mut Qualifiers) -> Parsed<Placement> {
        let (mut placement, mut access) = (Placement::default(), [0; 2]);
        while self.is(T::Colon) && !self.at_bit_width() {
            self.advance();
            let word = self.word_token("a semantic, `register` or `packoffset`")?;
            match word.symbol {
                kw::REGISTER => self.register(word.span(), &mut placement)?,
                kw::PACKOFFSET => placement.pack_offset = Some((self.pack_offset()?, self.span_from(word.span()))),
                _ if self.is(T::LParen) => self.payload_access(word, &mut access)?,
                text => qualifiers.semantic = Some(Semantic { text, span: word.span() }),
            }
        }
        if access != [0; 2] {
            self.check_payload_access(access);
            qualifiers.payload_access = access[0] | access[1] << 1;
        }
        if self.is(T::Lt) {
            self.skip_effect_annotations()?;
        }
        Ok(placement)
    }

    /// Whether the `:` under the cursor starts the width of a bit-field.
    #[inline]
    fn at_bit_width(&self) -> bool {
        let next = self.peek(1);
        next.kind != T::Ident || next.symbol == kw::SIZEOF || self.peek(2).kind == T::ColonColon
    }

    fn register(&mut self, start: Span, placement: &mut Placement) -> Parsed<()> {
        self.expect(T::LParen)?;
        let mut request = Request { slot: None, space: None, is_specific: false, span: start };
        let mut applies = true;
        if self.peek(1).kind == T::Comma
            && let Some(stage) = profile_stage(self.text(self.token.symbol))
        {
            (request.is_specific, applies) = (true, self.options.stage == Some(stage));
            self.seek(self.at + 2);
        }
        if !self.text(self.token.symbol).starts_with("space") {
            request.slot = Some(self.register_slot()?);
        }
        if request.slot.is_none() || self.eat(T::Comma) {
            let word = self.word_token("a register space")?;
            request.space = self.text(word.symbol).strip_prefix("space").and_then(|number| number.parse().ok());
            if request.space.is_none() {
                bail!(self, "register", word.span(), "expected a register space, such as `space1`");
            }
        }
        self.expect(T::RParen)?;
        request.span = self.span_from(start);
        let is_rival = |other: &&Request| {
            other.is_specific == request.is_specific && other.slot.map(|slot| slot.0) == request.slot.map(|slot| slot.0)
        };
        match placement.registers.iter().find(is_rival) {
            _ if !applies => {}
            Some(rival) if (rival.slot, rival.space) != (request.slot, request.space) => {
                report!(self, "register", request.span, "conflicting registers").label(rival.span, "first given here");
            }
            Some(_) => {}
            None => placement.registers.push(request),
        }
        Ok(())
    }

    fn register_slot(&mut self) -> Parsed<(u8, u32)> {
        let word = self.word_token("a register")?;
        let text = self.text(word.symbol);
        let letter = text.as_bytes()[0].to_ascii_lowercase();
        let number = text.get(1..).and_then(|digits| digits.parse::<u32>().ok());
        let (true, Some(mut number)) = (b"bcistu".contains(&letter), number) else {
            bail!(self, "register", word.span(), "expected a register: `b`, `c`, `i`, `s`, `t` or `u`, and a number");
        };
        if self.eat(T::LBracket) {
            let offset = self.bracketed(false, Self::conditional)?;
            number = number.saturating_add(self.bounded_constant(offset, "a register offset")?);
            self.expect(T::RBracket)?;
        }
        Ok((letter, number))
    }

    fn pack_offset(&mut self) -> Parsed<u32> {
        self.expect(T::LParen)?;
        let word = self.word_token("a constant register")?;
        let digits = self.text(word.symbol).strip_prefix(['c', 'C']);
        let Some(row) = digits.and_then(|digits| if digits.is_empty() { Some(0) } else { digits.parse::<u16>().ok() })
        else {
            bail!(self, "packoffset", word.span(), "expected a constant register, such as `c2`");
        };
        let mut component = 0;
        if self.eat(T::Dot) {
            let word = self.word_token("a component")?;
            component = match self.text(word.symbol) {
                "x" | "r" => 0,
                "y" | "g" => 1,
                "z" | "b" => 2,
                "w" | "a" => 3,
                _ => bail!(self, "packoffset", word.span(), "expected one component: `x`, `y`, `z` or `w`"),
            };
        }
        self.expect(T::RParen)?;
        Ok(u32::from(row) * ROW_BYTES + component * COMPONENT_BYTES)
    }

    /// `read(...)` or `write(...)` on a field of a ray payload: promises, which change no code.
    fn payload_access(&mut self, word: Token, [reads, writes]: &mut [u16; 2]) -> Parsed<()> {
        let stages = match self.text(word.symbol) {
            "read" => reads,
            "write" => writes,
            _ => bail!(self, "syntax", word.span(), "a semantic takes no arguments"),
        };
        if self.owner(self.context.scope).is_none() {
            bail!(self, "payload-access", word.span(), "only a field has payload access qualifiers");
        }
        self.advance();
        while !self.is(T::RParen) {
            let stage = self.word_token("a stage")?;
            *stages |= match self.text(stage.symbol) {
                "caller" => CALLER,
                "anyhit" => ANY_HIT,
                "closesthit" => CLOSEST_HIT,
                "miss" => MISS,
                _ => bail!(self, "payload-access", stage.span(), "expected `caller`, `anyhit`, `closesthit` or `miss`"),
            };
            if !self.eat(T::Comma) {
                break;
            }
        }
        self.expect(T::RParen)
    }

    /// A payload goes from the caller through any number of any-hit shaders to one last stage, and back.
    fn check_payload_access(&mut self, [reads, writes]: [u16; 2]) {
        let in_flight = CALLER | ANY_HIT;
        if reads != 0 && writes == 0 || reads & !CALLER != 0 && writes & in_flight == 0 {
            report!(self, "payload-access", self.previous_span(), "this field is read before any stage can write it");
        } else if writes != 0 && reads == 0 || writes & LAST_STAGE != 0 && reads & CALLER == 0 {
            report!(
                self,
                "payload-access",
                self.previous_span(),
                "this field is written after the last stage that reads it"
            );
        }
    }
}

/// The stage of `ps` or `ps_5_0`.
pub(crate) fn profile_stage(text: &str) -> Option<Stage> {
    Some(match text.split('_').next()? {
        "vs" => Stage::Vertex,
        "hs" => Stage::Hull,
        "ds" => Stage::Domain,
        "gs" => Stage::Geometry,
        "ps" => Stage::Pixel,
        "cs" => Stage::Compute,
        "as" => Stage::Amplification,
        "ms" => Stage::Mesh,
        _ => return None,
    })
}
