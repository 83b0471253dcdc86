//! A shader's names as identifiers of the host language.

use rustc_hash::{FxHashMap, FxHashSet};

pub type Words<'a> = FxHashSet<&'a str>;

/// Gives out names that differ from each other and from the reserved words.
pub struct Scope<'a> {
    reserved: &'a Words<'a>,
    /// With the last number that a later claim of each was given.
    taken: FxHashMap<String, u32>,
}

impl<'a> Scope<'a> {
    pub fn new(reserved: &'a Words<'a>) -> Self {
        Self { reserved, taken: FxHashMap::default() }
    }

    /// A reserved word gains `_`, and a name that is taken gains `_2` or the next free number.
    pub fn claim(&mut self, wanted: &str) -> String {
        let mut stem = identifier(wanted);
        while self.reserved.contains(&*stem) {
            stem.push('_');
        }
        let mut name = stem.clone();
        while self.taken.contains_key(&name) {
            let last = self.taken.get_mut(&stem).expect("it was tried first");
            *last += 1;
            name = format!("{stem}{}{last}", if stem.ends_with('_') { "" } else { "_" });
        }
        self.taken.insert(name.clone(), 1);
        name
    }
}

/// `albedoMap` and `albedo[2]` become `ALBEDO_MAP` and `ALBEDO_2`.
pub fn shouted(name: &str) -> String {
    let mut shouted = String::new();
    for (previous, letter) in std::iter::once('_').chain(name.chars()).zip(name.chars()) {
        if previous.is_ascii_lowercase() && letter.is_ascii_uppercase() {
            shouted.push('_');
        }
        shouted.push(letter.to_ascii_uppercase());
    }
    words(&shouted)
}

/// Anything but ASCII letters, digits and `_` only separates words, so no name can be more than a name.
fn identifier(name: &str) -> String {
    match words(name) {
        name if name.bytes().all(|byte| byte == b'_') => "unnamed".to_owned(),
        name if name.starts_with(|first: char| first.is_ascii_digit()) => format!("_{name}"),
        // C reserves these for its own keywords and macros.
        name if name.starts_with("__")
            || name.strip_prefix('_').is_some_and(|rest| rest.starts_with(char::is_uppercase)) =>
        {
            format!("m{name}")
        }
        name => name,
    }
}

fn words(name: &str) -> String {
    let parts = name.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
    parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("_")
}
