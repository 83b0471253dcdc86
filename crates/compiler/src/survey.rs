//! Finds the functions of a file, and the stage that each looks written for.
//!
//! This reads preprocessed tokens and checks nothing, so it also works on a header that needs its includer's types.

use prismc_abi::Stage;
use prismc_base::{Interner, Symbol, Token, TokenKind, kw};
use prismc_pp::Preprocessor;
use rustc_hash::{FxHashMap, FxHashSet};

/// Functions nested in more namespaces than this are not listed.
const MAX_NAMESPACE_DEPTH: usize = 32;

/// A function that is defined outside any struct and is no template.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function {
    /// With its namespaces: `N::main`.
    pub name: String,
    /// From `[shader("...")]` or `#pragma shader_stage(...)`, or else from its other attributes and its semantics.
    pub stage: Option<Stage>,
    /// Whether `stage` is stated outright rather than inferred.
    pub is_declared: bool,
    /// Whether another function calls one of this name.
    pub is_called: bool,
}

impl Function {
    /// Whether this would be an entry point if none were named.
    pub fn is_candidate(&self) -> bool {
        self.stage.is_some() && !self.is_called
    }
}

pub(crate) fn functions(preprocessor: &Preprocessor, interner: &Interner) -> Vec<Function> {
    let mut survey = Survey {
        interner,
        types: FxHashMap::default(),
        dispatchers: FxHashSet::default(),
        called: FxHashSet::default(),
        found: Vec::new(),
    };
    survey.dispatchers.extend(interner.get("DispatchMesh"));
    survey.scope(preprocessor.tokens(), "", 0);

    let mut pragmas = preprocessor.pragmas().filter(|pragma| pragma.words[0].text(interner) == "shader_stage");
    let file_stage = pragmas.find_map(|pragma| stage_named(pragma.words.get(2)?.text(interner)));
    let finish = |(symbol, mut function): (Symbol, Function)| {
        if file_stage.is_some() && !function.is_declared && (function.stage.is_some() || function.name == "main") {
            (function.stage, function.is_declared) = (file_stage, true);
        }
        Function { is_called: survey.called.contains(&symbol), ..function }
    };
    survey.found.into_iter().map(finish).collect()
}

/// Whether as many brackets close as open.
pub(crate) fn is_balanced(tokens: &[Token]) -> bool {
    tokens.iter().map(depth_change).sum::<i32>() == 0
}

fn depth_change(token: &Token) -> i32 {
    use TokenKind::{LBrace, LBracket, LParen, RBrace, RBracket, RParen};
    i32::from(matches!(token.kind, LBrace | LBracket | LParen))
        - i32::from(matches!(token.kind, RBrace | RBracket | RParen))
}

/// As `[shader]` or `#pragma shader_stage` spells it.
fn stage_named(name: &str) -> Option<Stage> {
    match name {
        "fragment" => Some(Stage::Pixel),
        "tesscontrol" => Some(Stage::Hull),
        "tesseval" => Some(Stage::Domain),
        "task" => Some(Stage::Amplification),
        _ => Stage::ALL.into_iter().find(|stage| stage.name() == name),
    }
}

bitflags::bitflags! {
    /// The semantics that hint at a stage.
    #[derive(Clone, Copy, Default)]
    struct Semantics: u8 {
        const PIXEL_RESULT = 1;
        const POSITION = 1 << 1;
        const VERTEX_ID = 1 << 2;
    }
}

struct Survey<'a> {
    interner: &'a Interner,
    /// The semantics within each struct and type alias.
    types: FxHashMap<Symbol, Semantics>,
    /// `DispatchMesh` and the functions that reach it.
    dispatchers: FxHashSet<Symbol>,
    called: FxHashSet<Symbol>,
    found: Vec<(Symbol, Function)>,
}

/// A token, or a bracket with everything up to its partner.
#[derive(Clone, Copy)]
struct Tree<'t> {
    token: Token,
    inside: &'t [Token],
}

fn trees(mut tokens: &[Token]) -> Vec<Tree<'_>> {
    let mut trees = Vec::new();
    while let Some((&token, rest)) = tokens.split_first() {
        let (mut inside, mut depth) = (&rest[..0], 1);
        tokens = rest;
        if depth_change(&token) > 0 {
            let closes = |token: &Token| {
                depth += depth_change(token);
                depth == 0
            };
            (inside, tokens) =
                rest.iter().position(closes).map_or((rest, &rest[..0]), |close| (&rest[..close], &rest[close + 1..]));
        }
        trees.push(Tree { token, inside });
    }
    trees
}

fn position(trees: &[Tree<'_>], kind: TokenKind) -> Option<usize> {
    trees.iter().position(|tree| tree.token.kind == kind)
}

fn has_word(trees: &[Tree<'_>], word: Symbol) -> bool {
    trees.iter().any(|tree| tree.token.symbol == word)
}

/// Each ends with its `;` or its braces.
fn declarations<'a, 't>(trees: &'a [Tree<'t>]) -> impl Iterator<Item = &'a [Tree<'t>]> {
    trees.split_inclusive(|tree| matches!(tree.token.kind, TokenKind::Semi | TokenKind::LBrace))
}

impl Survey<'_> {
    fn scope(&mut self, tokens: &[Token], prefix: &str, depth: usize) {
        // The struct of a `typedef struct { ... } Name;`, whose name comes after the braces.
        let mut unnamed = None;
        for declaration in declarations(&trees(tokens)) {
            let Some((last, head)) = declaration.split_last() else { continue };
            let word_after = |keyword| {
                head.windows(2).rfind(|pair| pair[0].token.symbol == keyword).map(|pair| pair[1].token.symbol)
            };
            let aliased = unnamed.take().or_else(|| has_word(head, kw::TYPEDEF).then(|| self.semantics(head)));
            if last.token.kind != TokenKind::LBrace {
                let name = word_after(kw::USING).or(aliased.and(head.last()).map(|name| name.token.symbol));
                self.types.extend(name.map(|name| (name, aliased.unwrap_or_else(|| self.semantics(head)))));
            } else if has_word(head, kw::NAMESPACE) && depth < MAX_NAMESPACE_DEPTH {
                let name = word_after(kw::NAMESPACE).map(|name| [self.interner.text(name), "::"].concat());
                self.scope(last.inside, &(prefix.to_owned() + &name.unwrap_or_default()), depth + 1);
            } else if let Some(parameters) = position(head, TokenKind::LParen) {
                self.function(head, parameters, last.inside, prefix);
            } else {
                let semantics = self.semantics(head) | self.members(last.inside);
                self.types.extend(word_after(kw::STRUCT).or(word_after(kw::CLASS)).map(|name| (name, semantics)));
                unnamed = has_word(head, kw::TYPEDEF).then_some(semantics);
                self.note_calls(Symbol::EMPTY, last.inside);
            }
        }
    }

    fn members(&self, body: &[Token]) -> Semantics {
        let body = trees(body);
        let fields = declarations(&body).filter(|member| position(member, TokenKind::LParen).is_none());
        fields.map(|field| self.semantics(field)).collect()
    }

    /// Those that are written here, and those of the types that are named.
    fn semantics(&self, trees: &[Tree<'_>]) -> Semantics {
        let of_types = trees.iter().filter_map(|tree| self.types.get(&tree.token.symbol).copied());
        let written = trees.windows(2).filter(|pair| pair[0].token.kind == TokenKind::Colon).map(|pair| {
            let name = self.interner.text(pair[1].token.symbol).to_ascii_lowercase();
            match name.trim_end_matches(|letter: char| letter.is_ascii_digit()) {
                "sv_target" | "sv_coverage" | "sv_depth" | "sv_depthgreaterequal" | "sv_depthlessequal" => {
                    Semantics::PIXEL_RESULT
                }
                "sv_position" => Semantics::POSITION,
                "sv_vertexid" => Semantics::VERTEX_ID,
                _ => Semantics::empty(),
            }
        });
        of_types.chain(written).collect()
    }

    fn note_calls(&mut self, caller: Symbol, body: &[Token]) {
        for pair in body.windows(2).filter(|pair| pair[0].kind == TokenKind::Ident && pair[1].kind == TokenKind::LParen)
        {
            if pair[0].symbol != caller {
                self.called.insert(pair[0].symbol);
            }
            if self.dispatchers.contains(&pair[0].symbol) {
                self.dispatchers.insert(caller);
            }
        }
    }

    /// `head[parameters]` is the first parenthesis of something that ends in braces.
    fn function(&mut self, head: &[Tree<'_>], parameters: usize, body: &[Token], prefix: &str) {
        let [.., before, name] = &head[..parameters] else { return };
        let name = name.token.symbol;
        self.note_calls(name, body);
        let is_plain = !matches!(before.token.kind, TokenKind::Colon | TokenKind::ColonColon)
            && !has_word(head, kw::TEMPLATE)
            && !has_word(head, kw::OPERATOR)
            && position(head, TokenKind::Eq).is_none();
        if !is_plain {
            return;
        }
        let attributes = Attributes { head, interner: self.interner };
        self.called.extend(attributes.string("patchconstantfunc").and_then(|name| self.interner.get(name)));
        let declared = attributes.string("shader").and_then(stage_named);
        let stage = declared
            .or_else(|| attributes.stage(self.dispatchers.contains(&name)))
            .or_else(|| self.stage_from_semantics(head, head[parameters].inside, attributes.has("earlydepthstencil")));
        let full_name = [prefix, self.interner.text(name)].concat();
        self.found.push((name, Function { name: full_name, stage, is_declared: declared.is_some(), is_called: false }));
    }

    fn stage_from_semantics(&self, head: &[Tree<'_>], parameters: &[Token], tests_early: bool) -> Option<Stage> {
        let (mut inputs, mut outputs) = (Semantics::empty(), self.semantics(head));
        for parameter in trees(parameters).split(|tree| tree.token.kind == TokenKind::Comma) {
            let (semantics, is_out) = (self.semantics(parameter), has_word(parameter, kw::OUT));
            if is_out || has_word(parameter, kw::INOUT) {
                outputs |= semantics;
            }
            if !is_out || has_word(parameter, kw::IN) {
                inputs |= semantics;
            }
        }
        if tests_early || outputs.contains(Semantics::PIXEL_RESULT) {
            return Some(Stage::Pixel);
        }
        (outputs.contains(Semantics::POSITION) || inputs.contains(Semantics::VERTEX_ID)).then_some(Stage::Vertex)
    }
}

/// The `[...]` among what precedes a function's body.
struct Attributes<'a> {
    head: &'a [Tree<'a>],
    interner: &'a Interner,
}

impl<'a> Attributes<'a> {
    /// The tokens from the attribute's name on.
    fn find(&self, name: &str) -> Option<&'a [Token]> {
        let mut lists = self.head.iter().filter(|tree| tree.token.kind == TokenKind::LBracket).map(|tree| tree.inside);
        lists.find(|list| list.first().is_some_and(|first| first.text(self.interner).eq_ignore_ascii_case(name)))
    }

    fn has(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    fn string(&self, name: &str) -> Option<&'a str> {
        Some(self.find(name)?.get(2)?.text(self.interner).trim_matches('"'))
    }

    fn stage(&self, dispatches_mesh: bool) -> Option<Stage> {
        let has_threads = self.has("numthreads");
        let evidence = [
            (has_threads && self.has("outputtopology"), Stage::Mesh),
            (has_threads && dispatches_mesh, Stage::Amplification),
            (has_threads, Stage::Compute),
            (self.has("maxvertexcount"), Stage::Geometry),
            (self.has("patchconstantfunc"), Stage::Hull),
            (self.has("domain"), Stage::Domain),
        ];
        evidence.into_iter().find(|&(holds, _)| holds).map(|(_, stage)| stage)
    }
}
