//! A `.fragment` file.

use prismc_base::{Diagnostics, Span, suggest};

use super::{Code, Condition, Parser};
use crate::Profile;
use crate::code::Outline;
use crate::lexer::{Kind, Token};

const SECTIONS: [&str; 11] = [
    "params",
    "parameters",
    "textures",
    "vertex",
    "vertexattributes",
    "interpolators",
    "pixeloutputs",
    "headercode",
    "define",
    "vs",
    "ps",
];

pub struct Fragment<'a> {
    pub name: &'a Token<'a>,
    pub declarations: Vec<Declaration<'a>>,
    pub headers: Vec<Code<'a>>,
    pub defines: Vec<&'a str>,
    pub blocks: Vec<Block<'a>>,
    /// Declarations and blocks refer to these by position.
    pub conditions: Vec<Condition<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    Parameters,
    Textures,
    Vertex,
    Interpolators,
    PixelOutputs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Vertex,
    Pixel,
}

pub struct Declaration<'a> {
    pub section: Section,
    pub condition: Option<usize>,
    /// With any modifiers and template arguments.
    pub ty: &'a [Token<'a>],
    pub name: &'a Token<'a>,
    /// A number or a macro.
    pub length: Option<&'a Token<'a>>,
    pub semantic: Option<&'a Token<'a>>,
    /// `register(...)`, or nothing; likewise the annotations.
    pub register: &'a [Token<'a>],
    pub annotations: &'a [Token<'a>],
    /// What follows `=`. For a texture it is a state block.
    pub initialiser: &'a [Token<'a>],
}

pub struct Block<'a> {
    pub stage: Stage,
    pub profile: Option<Profile>,
    pub condition: Option<usize>,
    pub span: Span,
    pub outline: Outline<'a>,
}

pub fn fragment<'a>(tokens: &'a [Token<'a>], diagnostics: &mut Diagnostics) -> Option<Fragment<'a>> {
    let mut parser = Parser { rest: tokens, diagnostics };
    parser.expect("fragment")?;
    let name = parser.word("the fragment's name")?;
    parser.expect(";")?;
    let (declarations, headers, defines, blocks, conditions) = Default::default();
    let mut fragment = Fragment { name, declarations, headers, defines, blocks, conditions };
    while !parser.is_done() {
        parser.section(&mut fragment)?;
    }
    Some(fragment)
}

impl<'a> Fragment<'a> {
    pub fn holds(&self, condition: Option<usize>, flags: &[&str]) -> bool {
        condition.is_none_or(|condition| self.conditions[condition].holds(flags))
    }
}

impl Stage {
    pub const BOTH: [Self; 2] = [Self::Vertex, Self::Pixel];

    pub fn code(self) -> &'static str {
        ["vs", "ps"][self as usize]
    }

    pub fn name(self) -> &'static str {
        ["vertex", "pixel"][self as usize]
    }

    pub fn other(self) -> Self {
        Self::BOTH[1 - self as usize]
    }
}

impl<'a> Parser<'a, '_> {
    fn section(&mut self, fragment: &mut Fragment<'a>) -> Option<()> {
        self.expect("[")?;
        let name = self.word("a section name")?;
        let section = match name.text {
            "params" | "parameters" => Section::Parameters,
            "textures" => Section::Textures,
            "vertex" | "vertexattributes" => Section::Vertex,
            "interpolators" => Section::Interpolators,
            "pixeloutputs" => Section::PixelOutputs,
            "vs" => return self.block(fragment, Stage::Vertex, name.span),
            "ps" => return self.block(fragment, Stage::Pixel, name.span),
            "headercode" => {
                self.expect("]")?;
                return self.code().map(|code| fragment.headers.push(code));
            }
            "define" => {
                self.expect("]")?;
                while self.is_in_section() {
                    fragment.defines.push(self.word("a flag")?.text);
                    let _ = self.eat(",") || self.eat(";");
                }
                return Some(());
            }
            unknown => {
                let help = match suggest(unknown, SECTIONS) {
                    Some(near) => format!("did you mean `[{near}]`?"),
                    None => format!("the sections are {}", SECTIONS.join(", ")),
                };
                self.diagnostics.error("unknown-section", name.span, format!("unknown section `{unknown}`")).help(help);
                return None;
            }
        };
        let condition = self.end_of_heading(fragment)?;
        while self.is_in_section() {
            fragment.declarations.push(self.declaration(section, condition)?);
        }
        Some(())
    }

    fn is_in_section(&self) -> bool {
        !self.is_done() && !self.peek().is("[")
    }

    /// The condition, if there is one, and `]`.
    fn end_of_heading(&mut self, fragment: &mut Fragment<'a>) -> Option<Option<usize>> {
        let has_condition = self.eat(":");
        if has_condition {
            fragment.conditions.push(self.condition(0)?);
        }
        self.expect("]")?;
        Some(has_condition.then(|| fragment.conditions.len() - 1))
    }

    fn block(&mut self, fragment: &mut Fragment<'a>, stage: Stage, span: Span) -> Option<()> {
        let written = self.peek();
        let profile = [Profile::Model2, Profile::Model3].into_iter().find(|profile| self.eat(profile.name()));
        if profile.is_none() && matches!(written.kind, Kind::Number | Kind::Word) {
            self.diagnostics
                .error("unknown-profile", written.span, format!("unknown profile `{}`", written.text))
                .help("the profiles are `2_0` and `3_0`");
            return None;
        }
        let condition = self.end_of_heading(fragment)?;
        let outline = Outline::of(self.code()?, span, self.diagnostics)?;
        fragment.blocks.push(Block { stage, profile, condition, span, outline });
        Some(())
    }

    fn declaration(&mut self, section: Section, condition: Option<usize>) -> Option<Declaration<'a>> {
        let (ty, name) = self.type_and_name()?;
        let length = if self.eat("[") { Some(self.length()?) } else { None };
        let (mut semantic, mut register) = (None, &[][..]);
        while self.eat(":") {
            let all = self.rest;
            if self.eat("register") {
                register = &all[..1 + self.enclosed("(", ")")?.len()];
            } else {
                semantic = Some(self.word("a semantic")?);
            }
        }
        let annotations = self.annotations()?;
        let equals = self.peek();
        let initialiser = if self.eat("=") { self.initialiser(section, equals.span)? } else { &[] };
        if !(self.eat(";") || section == Section::Textures && !initialiser.is_empty()) {
            return self.expected("`;`");
        }
        Some(Declaration { section, condition, ty, name, length, semantic, register, annotations, initialiser })
    }

    fn type_and_name(&mut self) -> Option<(&'a [Token<'a>], &'a Token<'a>)> {
        const MODIFIERS: [&str; 9] = [
            "row_major",
            "column_major",
            "const",
            "uniform",
            "shared",
            "centroid",
            "linear",
            "nointerpolation",
            "noperspective",
        ];
        let all = self.rest;
        while MODIFIERS.iter().any(|modifier| self.eat(modifier)) {}
        self.word("a type")?;
        self.annotations()?;
        Some((&all[..all.len() - self.rest.len()], self.word("a name")?))
    }

    /// The rest of `[n]`.
    fn length(&mut self) -> Option<&'a Token<'a>> {
        let length = self.peek();
        if length.is("-") || length.is("]") || length.text.parse() == Ok(0) {
            self.diagnostics.error("array-size", length.span, "an array needs a size of at least 1");
            return None;
        }
        self.token(if length.is_word() { Kind::Word } else { Kind::Number }, "an array size")?;
        self.expect("]").map(|()| length)
    }

    fn initialiser(&mut self, section: Section, equals: Span) -> Option<&'a [Token<'a>]> {
        match section {
            Section::Parameters if self.peek().is(";") => self.expected("a value"),
            Section::Parameters => self.until(&[";"]),
            Section::Textures if self.peek().is("{") || self.eat("sampler_state") => self.enclosed("{", "}"),
            _ => {
                self.diagnostics.error("misplaced-initialiser", equals, "only a parameter can have an initialiser");
                None
            }
        }
    }
}
