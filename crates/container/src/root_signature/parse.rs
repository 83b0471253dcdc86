//! The root signature language. Its words ignore case.

use prismc_abi::RegisterClass;
use prismc_base::{Diagnostics, Span};

use super::{
    APPEND, Kind, LOCAL_ROOT_SIGNATURE, Parameter, Range, RootSignature, RootSignatureScope, RootSignatureVersion,
    SAMPLER_WORDS, UNBOUNDED, VISIBLE_TO_ALL,
};

type Parsed<T = ()> = Result<T, String>;
type Words = &'static [(&'static str, u32)];

const ROOT_FLAGS: Words = &[
    ("ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT", 0x1),
    ("DENY_VERTEX_SHADER_ROOT_ACCESS", 0x2),
    ("DENY_HULL_SHADER_ROOT_ACCESS", 0x4),
    ("DENY_DOMAIN_SHADER_ROOT_ACCESS", 0x8),
    ("DENY_GEOMETRY_SHADER_ROOT_ACCESS", 0x10),
    ("DENY_PIXEL_SHADER_ROOT_ACCESS", 0x20),
    ("ALLOW_STREAM_OUTPUT", 0x40),
    ("LOCAL_ROOT_SIGNATURE", LOCAL_ROOT_SIGNATURE),
    ("DENY_AMPLIFICATION_SHADER_ROOT_ACCESS", 0x100),
    ("DENY_MESH_SHADER_ROOT_ACCESS", 0x200),
    ("CBV_SRV_UAV_HEAP_DIRECTLY_INDEXED", 0x400),
    ("SAMPLER_HEAP_DIRECTLY_INDEXED", 0x800),
];
/// The first three are those of a root descriptor.
const RANGE_FLAGS: Words = &[
    ("DATA_VOLATILE", 0x2),
    ("DATA_STATIC_WHILE_SET_AT_EXECUTE", 0x4),
    ("DATA_STATIC", 0x8),
    ("DESCRIPTORS_VOLATILE", 0x1),
    ("DESCRIPTORS_STATIC_KEEPING_BUFFER_BOUNDS_CHECKS", 0x10000),
];
const FILTERS: Words = &[
    ("MIN_MAG_MIP_POINT", 0x0),
    ("MIN_MAG_POINT_MIP_LINEAR", 0x1),
    ("MIN_POINT_MAG_LINEAR_MIP_POINT", 0x4),
    ("MIN_POINT_MAG_MIP_LINEAR", 0x5),
    ("MIN_LINEAR_MAG_MIP_POINT", 0x10),
    ("MIN_LINEAR_MAG_POINT_MIP_LINEAR", 0x11),
    ("MIN_MAG_LINEAR_MIP_POINT", 0x14),
    ("MIN_MAG_MIP_LINEAR", 0x15),
    ("ANISOTROPIC", 0x55),
];
const FILTER_REDUCTIONS: Words =
    &[("FILTER_COMPARISON_", 0x80), ("FILTER_MINIMUM_", 0x100), ("FILTER_MAXIMUM_", 0x180), ("FILTER_", 0)];
const VISIBILITIES: &[&str] = &["ALL", "VERTEX", "HULL", "DOMAIN", "GEOMETRY", "PIXEL", "AMPLIFICATION", "MESH"];
const ADDRESS_MODES: &[&str] = &["WRAP", "MIRROR", "CLAMP", "BORDER", "MIRROR_ONCE"];
const COMPARISONS: &[&str] =
    &["NONE", "NEVER", "LESS", "EQUAL", "LESS_EQUAL", "GREATER", "NOT_EQUAL", "GREATER_EQUAL", "ALWAYS"];
const BORDER_COLOURS: &[&str] =
    &["TRANSPARENT_BLACK", "OPAQUE_BLACK", "OPAQUE_WHITE", "OPAQUE_BLACK_UINT", "OPAQUE_WHITE_UINT"];
/// In the order of [`RegisterClass`].
const CLAUSES: &[&str] = &["CBV", "SRV", "UAV", "Sampler"];
const CLASSES: [RegisterClass; 4] = {
    use RegisterClass::*;
    [ConstantBuffer, ShaderResource, UnorderedAccess, Sampler]
};

/// A static sampler's words, in their stored order, and then the other parameters.
const NAMES: &[&str] = &[
    "filter",
    "addressU",
    "addressV",
    "addressW",
    "mipLODBias",
    "maxAnisotropy",
    "comparisonFunc",
    "borderColor",
    "minLOD",
    "maxLOD",
    "register",
    "space",
    "visibility",
    "flags",
    "numDescriptors",
    "offset",
    "num32BitConstants",
];
const DEFAULTS: [u32; NAMES.len()] =
    [0x55, 1, 1, 1, 0, 16, 4, 2, 0, f32::MAX.to_bits(), 0, 0, VISIBLE_TO_ALL, 0, 1, APPEND, 0];
const FILTER: usize = 0;
const ADDRESS_U: usize = 1;
const ADDRESS_W: usize = 3;
const BIAS: usize = 4;
const ANISOTROPY: usize = 5;
const COMPARISON: usize = 6;
const BORDER: usize = 7;
const LEAST_LEVEL: usize = 8;
const GREATEST_LEVEL: usize = 9;
const REGISTER: usize = 10;
const SPACE: usize = 11;
const VISIBILITY: usize = 12;
const FLAGS: usize = 13;
const DESCRIPTORS: usize = 14;
const OFFSET: usize = 15;
const CONSTANTS: usize = 16;

impl RootSignature {
    /// Replaces this with what `text` describes. False, with an error at `span`, if Direct3D would refuse it.
    pub fn parse(
        &mut self,
        text: &str,
        version: RootSignatureVersion,
        scope: RootSignatureScope,
        span: Span,
        sink: &mut Diagnostics,
    ) -> bool {
        (self.version, self.flags) = (version, 0);
        self.parameters.clear();
        self.ranges.clear();
        self.samplers.clear();
        let parsed = Parser { rest: text, signature: self }.clauses();
        if scope == RootSignatureScope::Local {
            self.flags |= LOCAL_ROOT_SIGNATURE;
        }
        let Err(problem) = parsed.and_then(|()| self.validate(scope)) else { return true };
        sink.error("invalid-root-signature", span, format!("invalid root signature: {problem}"));
        false
    }
}

struct Parser<'a> {
    rest: &'a str,
    signature: &'a mut RootSignature,
}

impl<'a> Parser<'a> {
    fn clauses(&mut self) -> Parsed {
        let mut has_flags = false;
        while !self.rest.trim_ascii_start().is_empty() {
            let word = self.word();
            let is = |name: &str| word.eq_ignore_ascii_case(name);
            if is("RootFlags") {
                if std::mem::replace(&mut has_flags, true) {
                    return Err("`RootFlags` is given twice".into());
                }
                self.expect(b'(')?;
                self.signature.flags = self.flags(ROOT_FLAGS)?;
                self.expect(b')')?;
            } else if is("DescriptorTable") {
                self.table()?;
            } else if is("StaticSampler") {
                self.static_sampler()?;
            } else if is("RootConstants") {
                self.root_parameter(Kind::Constants(0), RegisterClass::ConstantBuffer)?;
            } else {
                let class = position(&CLAUSES[..3], word).ok_or_else(|| self.unexpected(word, "a root parameter"))?;
                self.root_parameter(Kind::Descriptor, CLASSES[class])?;
            }
            if !self.rest.trim_ascii_start().is_empty() {
                self.expect(b',')?;
            }
        }
        Ok(())
    }

    fn table(&mut self) -> Parsed {
        self.expect(b'(')?;
        let start = self.signature.ranges.len();
        let mut visibility = None;
        while !self.eat(b')') {
            let word = self.word();
            if let Some(class) = position(CLAUSES, word) {
                self.clause(Kind::Table, CLASSES[class])?;
            } else if word.eq_ignore_ascii_case("visibility") && visibility.is_none() {
                self.expect(b'=')?;
                visibility = Some(self.value(VISIBILITY, Kind::Table)?);
            } else {
                return Err(self.unexpected(word, "a descriptor range"));
            }
            self.separator()?;
        }
        let visibility = visibility.unwrap_or(VISIBLE_TO_ALL);
        self.signature.ranges[start..].iter_mut().for_each(|range| range.visibility = visibility);
        let ranges = start..self.signature.ranges.len();
        self.signature.parameters.push(Parameter { kind: Kind::Table, visibility, ranges });
        Ok(())
    }

    fn root_parameter(&mut self, kind: Kind, class: RegisterClass) -> Parsed {
        let values = self.clause(kind, class)?;
        let kind = if kind == Kind::Descriptor { kind } else { Kind::Constants(values[CONSTANTS]) };
        let end = self.signature.ranges.len();
        self.signature.parameters.push(Parameter { kind, visibility: values[VISIBILITY], ranges: end - 1..end });
        Ok(())
    }

    fn static_sampler(&mut self) -> Parsed {
        const COMPARISON_FILTERS: std::ops::Range<u32> = 0x80..0x100;
        let values = self.clause(Kind::StaticSampler, RegisterClass::Sampler)?;
        if !(-16.0..=15.99).contains(&f32::from_bits(values[BIAS])) {
            return Err("`mipLODBias` must lie between -16 and 15.99".into());
        } else if values[ANISOTROPY] > 16 {
            return Err("`maxAnisotropy` must be at most 16".into());
        } else if COMPARISON_FILTERS.contains(&values[FILTER]) && values[COMPARISON] == 0 {
            return Err("a comparison filter needs a `comparisonFunc`".into());
        }
        self.signature.samplers.push(std::array::from_fn::<_, SAMPLER_WORDS, _>(|word| values[word]));
        Ok(())
    }

    /// A register and named values in parentheses. Records the range that they describe.
    fn clause(&mut self, owner: Kind, class: RegisterClass) -> Parsed<[u32; NAMES.len()]> {
        let (required, optional): (u32, u32) = match owner {
            Kind::Table => (0, 1 << FLAGS | 1 << DESCRIPTORS | 1 << OFFSET),
            Kind::Constants(_) => (1 << CONSTANTS, 1 << VISIBILITY),
            Kind::Descriptor => (0, 1 << VISIBILITY | 1 << FLAGS),
            Kind::StaticSampler => (0, (1 << SAMPLER_WORDS) - 1),
        };
        let required = required | 1 << REGISTER;
        let (mut values, mut allowed) = (DEFAULTS, required | optional | 1 << SPACE);
        self.expect(b'(')?;
        while !self.eat(b')') {
            let word = self.word();
            let register = strip_prefix(word, ["b", "t", "u", "s"][class as usize]).and_then(|n| n.parse().ok());
            let named = || position(NAMES, word).filter(|&name| name != REGISTER);
            let name = register.map(|_| REGISTER).or_else(named).filter(|name| allowed >> name & 1 != 0);
            let name = name.ok_or_else(|| self.unexpected(word, "a register or a parameter that is not yet given"))?;
            allowed &= !(1 << name);
            values[name] = match register {
                Some(register) => register,
                None => self.expect(b'=').and_then(|()| self.value(name, owner))?,
            };
            self.separator()?;
        }
        if allowed & required != 0 {
            return Err(format!("a clause lacks its {}", NAMES[(allowed & required).trailing_zeros() as usize]));
        }
        let [first, count, space, flags, offset, visibility] =
            [REGISTER, DESCRIPTORS, SPACE, FLAGS, OFFSET, VISIBILITY].map(|name| values[name]);
        self.signature.ranges.push(Range { owner, class, first, count, space, flags, offset, visibility });
        Ok(values)
    }

    fn value(&mut self, name: usize, owner: Kind) -> Parsed<u32> {
        if name == FLAGS {
            if self.signature.version == RootSignatureVersion::V1_0 {
                return Err("`flags` needs root signature version 1.1".into());
            }
            return self.flags(if owner == Kind::Table { RANGE_FLAGS } else { &RANGE_FLAGS[..3] });
        }
        let word = self.word();
        let choice = |prefix, names| Some(position(names, strip_prefix(word, prefix)?)? as u32);
        let value = match name {
            FILTER => FILTER_REDUCTIONS
                .iter()
                .find_map(|&(prefix, reduction)| Some(look_up(FILTERS, strip_prefix(word, prefix)?)? | reduction)),
            ADDRESS_U..=ADDRESS_W => choice("TEXTURE_ADDRESS_", ADDRESS_MODES).map(|mode| mode + 1),
            COMPARISON => choice("COMPARISON_", COMPARISONS),
            BORDER => choice("STATIC_BORDER_COLOR_", BORDER_COLOURS),
            VISIBILITY => choice("SHADER_VISIBILITY_", VISIBILITIES),
            BIAS | LEAST_LEVEL | GREATEST_LEVEL => {
                let number = word.strip_suffix(['f', 'F']).unwrap_or(word).parse::<f32>();
                number.ok().filter(|number| number.is_finite()).map(f32::to_bits)
            }
            DESCRIPTORS if word.eq_ignore_ascii_case("unbounded") => Some(UNBOUNDED),
            OFFSET if word.eq_ignore_ascii_case("DESCRIPTOR_RANGE_OFFSET_APPEND") => Some(APPEND),
            _ => word.parse().ok(),
        };
        value.ok_or_else(|| self.unexpected(word, &format!("a value for `{}`", NAMES[name])))
    }

    fn flags(&mut self, names: Words) -> Parsed<u32> {
        let mut flags = 0;
        loop {
            let word = self.word();
            let flag = if word == "0" { Some(0) } else { look_up(names, word) };
            flags |= flag.ok_or_else(|| self.unexpected(word, "a flag"))?;
            if !self.eat(b'|') {
                return Ok(flags);
            }
        }
    }

    /// A name or a number; empty if something else comes next.
    fn word(&mut self) -> &'a str {
        let text = self.rest.trim_ascii_start();
        let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'+' | b'-');
        let word;
        (word, self.rest) = text.split_at(text.bytes().take_while(is_part).count());
        word
    }

    fn eat(&mut self, mark: u8) -> bool {
        self.rest = self.rest.trim_ascii_start();
        self.rest.strip_prefix(char::from(mark)).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, mark: u8) -> Parsed {
        if self.eat(mark) {
            return Ok(());
        }
        let word = self.word();
        Err(self.unexpected(word, &format!("`{}`", char::from(mark))))
    }

    /// A comma, unless the list ends here.
    fn separator(&mut self) -> Parsed {
        if self.rest.trim_ascii_start().starts_with(')') { Ok(()) } else { self.expect(b',') }
    }

    #[cold]
    fn unexpected(&self, word: &str, expected: &str) -> String {
        match (word, self.rest.chars().next()) {
            ("", None) => format!("expected {expected}, but the text ends"),
            ("", Some(mark)) => format!("expected {expected}, found `{}`", mark.escape_debug()),
            _ => format!("expected {expected}, found `{word}`"),
        }
    }
}

fn position(names: &[&str], word: &str) -> Option<usize> {
    names.iter().position(|name| name.eq_ignore_ascii_case(word))
}

fn look_up(words: Words, word: &str) -> Option<u32> {
    words.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)).map(|&(_, value)| value)
}

fn strip_prefix<'a>(word: &'a str, prefix: &str) -> Option<&'a str> {
    word.split_at_checked(prefix.len()).filter(|(start, _)| start.eq_ignore_ascii_case(prefix)).map(|(_, rest)| rest)
}
