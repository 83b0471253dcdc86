//! Decides what becomes of a warning, from the options and from pragmas.

use prismc_base::{Diagnostic, Interner, Severity, TokenKind};
use prismc_pp::Preprocessor;

/// What becomes of warnings.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Warnings {
    /// For those that no rule names.
    pub default: WarningLevel,
    /// Each a code, or the DXC group or FXC number that covers it, with its level. The last match wins.
    pub rules: Vec<(String, WarningLevel)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WarningLevel {
    Ignore,
    #[default]
    Warn,
    Error,
}

/// The names that DXC and FXC have for prismc's warnings.
const ALIASES: &[(&str, &[&str])] = &[
    ("attribute-ignored", &["ignored-attributes", "3554"]),
    ("effect-syntax", &["effects-syntax"]),
    ("empty-declaration", &["missing-declarations"]),
    ("ignored-pragma", &["unknown-pragmas", "3568"]),
    ("missing-return", &["return-type"]),
    ("promoted-type", &["conversion"]),
    ("truncation", &["conversion", "3206"]),
    ("unknown-attribute", &["unknown-attributes", "3554"]),
    ("macro-redefined", &["1519"]),
    ("pragma-message", &["#pragma-messages"]),
    ("user-warning", &["#warnings"]),
];

impl Warnings {
    /// The severity to report with, or `None` to say nothing.
    pub(crate) fn judge(
        &self,
        diagnostic: &Diagnostic,
        preprocessor: &Preprocessor,
        interner: &Interner,
    ) -> Option<Severity> {
        if diagnostic.severity == Severity::Error {
            return Some(Severity::Error);
        }
        let rule = self.rules.iter().rfind(|(name, _)| covers(name, diagnostic.code)).map(|&(_, level)| level);
        // As in DXC, this is an error unless it is turned off by name.
        let default = if diagnostic.code == "missing-return" { WarningLevel::Error } else { self.default };
        match level_from_pragmas(diagnostic, preprocessor, interner).or(rule).unwrap_or(default) {
            WarningLevel::Ignore => None,
            // A message is not a complaint, so `-WX` leaves it alone.
            WarningLevel::Error if diagnostic.code != "pragma-message" => Some(Severity::Error),
            WarningLevel::Warn | WarningLevel::Error => Some(Severity::Warning),
        }
    }
}

fn covers(name: &str, code: &str) -> bool {
    name == code || name == "everything" || ALIASES.iter().any(|&(known, names)| known == code && names.contains(&name))
}

/// Follows `#pragma dxc diagnostic ...` and `#pragma warning(...)` up to the diagnostic's token.
fn level_from_pragmas(
    diagnostic: &Diagnostic,
    preprocessor: &Preprocessor,
    interner: &Interner,
) -> Option<WarningLevel> {
    preprocessor.pragmas().next()?;
    let start = diagnostic.span.start;
    let index = preprocessor.tokens().iter().position(|token| token.position == start);
    // A warning of the preprocessor is about no output token, so only order within the text is known.
    let earlier = preprocessor
        .pragmas()
        .filter(|pragma| index.map_or(pragma.words[0].position < start, |index| pragma.token as usize <= index));
    let (mut level, mut saved) = (None, Vec::new());
    for pragma in earlier.filter(|pragma| matches!(pragma.words[0].text(interner), "dxc" | "warning")) {
        let mut action = None;
        for word in &pragma.words[1..] {
            match word.text(interner).trim_matches('"').trim_start_matches("-W") {
                name if word.kind != TokenKind::Ident && covers(name, diagnostic.code) => level = action,
                "push" => saved.push(level),
                "pop" => level = saved.pop().unwrap_or(level),
                "ignored" | "disable" => action = Some(WarningLevel::Ignore),
                "warning" => action = Some(WarningLevel::Warn),
                "error" | "fatal" => action = Some(WarningLevel::Error),
                "default" | "once" => action = None,
                _ => {}
            }
        }
    }
    level
}
