//! A `.stitchedeffect` file, in any of its three forms.

use prismc_base::{Diagnostics, Span};

use super::{Code, Parser};
use crate::lexer::{Kind, Token, spelling};

#[derive(Default)]
pub struct Effect<'a> {
    /// It is in the form with `[use]` lines, whose structs have other names.
    pub has_use_lines: bool,
    /// Each alias of a folder, with its path.
    pub libraries: Vec<(&'a Token<'a>, String)>,
    pub fragments: Vec<FragmentLine<'a>>,
    pub headers: Vec<Code<'a>>,
    pub techniques: Vec<Technique<'a>>,
}

/// Names a file, and so makes an instance.
pub struct FragmentLine<'a> {
    pub alias: Option<&'a Token<'a>>,
    pub path: String,
    pub span: Span,
    pub placeholders: Vec<(&'a str, &'a str)>,
}

pub struct Technique<'a> {
    pub name: &'a str,
    pub span: Span,
    pub annotations: &'a [Token<'a>],
    pub passes: Vec<Pass<'a>>,
}

pub struct Pass<'a> {
    pub name: &'a str,
    pub span: Span,
    pub annotations: &'a [Token<'a>],
    /// Each `State = value`, without its `;`.
    pub states: Vec<&'a [Token<'a>]>,
    pub steps: Vec<Step<'a>>,
}

pub enum Step<'a> {
    Alias(&'a Token<'a>),
    Use(&'a Token<'a>),
    Path(FragmentLine<'a>),
}

pub fn effect<'a>(path: &str, tokens: &'a [Token<'a>], diagnostics: &mut Diagnostics) -> Option<Effect<'a>> {
    let (mut parser, mut effect) = (Parser { rest: tokens, diagnostics }, Effect::default());
    // A path in a list may start with either keyword, as a folder's name.
    let is_heading = |keyword| tokens[0].is_keyword(keyword) && tokens[1].is_word();
    if is_heading("stitchedeffect") {
        parser.named_form(&mut effect)?;
    } else if tokens[0].is("[") || is_heading("technique") {
        parser.use_form(&mut effect)?;
    } else {
        parser.list_form(&mut effect);
    }
    if effect.techniques.is_empty() {
        parser.diagnostics.error("empty-effect", parser.peek().span, format!("`{path}` has no technique"));
        return None;
    }
    Some(effect)
}

impl<'a> FragmentLine<'a> {
    fn new(path: String, span: Span) -> Self {
        Self { alias: None, path, span, placeholders: Vec::new() }
    }

    fn unquoted(tokens: &[Token]) -> Self {
        let path = if let [path @ Token { kind: Kind::String, .. }] = tokens {
            path.unquoted().to_owned()
        } else {
            spelling(tokens)
        };
        Self::new(path, tokens[0].span.to(tokens[tokens.len() - 1].span))
    }
}

impl<'a> Parser<'a, '_> {
    fn named_form(&mut self, effect: &mut Effect<'a>) -> Option<()> {
        self.take(2);
        self.expect(";")?;
        while !self.is_done() {
            self.expect("[")?;
            let section = self.word("a section name")?;
            self.expect("]")?;
            match section.text {
                "headercode" => effect.headers.push(self.code()?),
                "fragments" => {
                    while self.eat("fragment") {
                        effect.fragments.push(self.fragment_line()?);
                    }
                }
                "techniques" => {
                    while self.eat("technique") {
                        effect.techniques.push(self.technique()?);
                    }
                }
                unknown => {
                    self.diagnostics
                        .error("unknown-section", section.span, format!("unknown section `{unknown}`"))
                        .help("the sections are fragments, headercode, techniques");
                    return None;
                }
            }
        }
        Some(())
    }

    fn fragment_line(&mut self) -> Option<FragmentLine<'a>> {
        let alias = self.word("an alias")?;
        self.expect("=")?;
        let path = self.token(Kind::String, "a path in quotes")?;
        let mut line = FragmentLine { alias: Some(alias), ..FragmentLine::new(path.unquoted().to_owned(), path.span) };
        if self.eat("{") {
            while !self.eat("}") {
                let name = self.word("a placeholder's name")?;
                self.expect("=")?;
                line.placeholders.push((name.text, self.token(Kind::String, "a value in quotes")?.unquoted()));
                self.expect(";")?;
            }
        }
        self.expect(";").map(|()| line)
    }

    fn use_form(&mut self, effect: &mut Effect<'a>) -> Option<()> {
        effect.has_use_lines = true;
        while !self.is_done() {
            if self.eat("technique") {
                effect.techniques.push(self.technique()?);
            } else if !self.eat("[") {
                return self.expected("`technique`, `[fragment` or `[library`");
            } else if self.eat("library") {
                let alias = self.word("the library's alias")?;
                self.expect("=")?;
                effect.libraries.push((alias, self.bracketed_path()?.path));
            } else if self.eat("fragment") {
                effect.fragments.push(self.bracketed_path()?);
            } else if self.eat("headercode") {
                self.expect("]")?;
                effect.headers.push(self.code()?);
            } else {
                return self.expected("`fragment` or `library`");
            }
        }
        Some(())
    }

    /// The rest of a line that ends in `]`.
    fn bracketed_path(&mut self) -> Option<FragmentLine<'a>> {
        let length = self.rest.iter().position(|token| token.is("]") || token.starts_line() || token.kind == Kind::End);
        let path = self.take(length.unwrap_or(0));
        if path.is_empty() {
            return self.expected("a path");
        }
        self.expect("]").map(|()| FragmentLine::unquoted(path))
    }

    fn list_form(&mut self, effect: &mut Effect<'a>) {
        let span = self.peek().span;
        let lines = self.take(self.rest.len()).chunk_by(|_, next| !next.starts_line());
        let steps = lines.map(|line| Step::Path(FragmentLine::unquoted(line))).collect();
        let passes = vec![Pass { name: "default_pass", span, annotations: &[], states: Vec::new(), steps }];
        effect.techniques.push(Technique { name: "default_technique", span, annotations: &[], passes });
    }

    fn technique(&mut self) -> Option<Technique<'a>> {
        let (name, annotations) = (self.word("the technique's name")?, self.annotations()?);
        let mut passes = Vec::new();
        self.expect("{")?;
        while self.eat("pass") {
            passes.push(self.pass()?);
        }
        self.expect("}")?;
        self.eat(";");
        Some(Technique { name: name.text, span: name.span, annotations, passes })
    }

    fn pass(&mut self) -> Option<Pass<'a>> {
        let (name, annotations) = (self.word("the pass's name")?, self.annotations()?);
        let mut pass = Pass { name: name.text, span: name.span, annotations, states: Vec::new(), steps: Vec::new() };
        self.expect("{")?;
        while !self.eat("}") {
            if self.eat("[") {
                self.expect("use")?;
                pass.steps.push(Step::Use(self.word("a fragment's name")?));
                self.expect("]")?;
            } else if self.eat("fragments") {
                self.step_list(&mut pass.steps)?;
            } else if self.peek().is_word() {
                pass.states.push(self.until(&[";"])?);
                self.take(1);
            } else {
                return self.expected("`[use`, `fragments`, a state or `}`");
            }
        }
        Some(pass)
    }

    /// The rest of `fragments = [a, "b"];`.
    fn step_list(&mut self, steps: &mut Vec<Step<'a>>) -> Option<()> {
        self.expect("=")?;
        self.expect("[")?;
        while !self.peek().is("]") {
            steps.push(match self.peek().kind {
                Kind::String => Step::Path(FragmentLine::unquoted(self.take(1))),
                _ => Step::Alias(self.word("an alias or a path in quotes")?),
            });
            if !self.eat(",") {
                break;
            }
        }
        self.expect("]")?;
        self.expect(";")
    }
}
