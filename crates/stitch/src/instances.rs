//! The instances that an effect makes, and the files behind them.

use prismc_base::{Span, suggest};

use crate::parse::{Effect, Fragment, FragmentLine, Step};

/// A file as some instances read it. They share it when their placeholders are the same.
pub struct FragmentFile<'a> {
    /// From the effect's folder.
    pub path: String,
    /// A library whose alias is spelt much like the path's first folder.
    pub near_library: Option<&'a str>,
    pub placeholders: Vec<(&'a str, &'a str)>,
    /// Where it is first named.
    pub span: Span,
}

/// Instances in order: the declared ones, then the paths in passes.
pub struct Declared<'a> {
    pub files: Vec<FragmentFile<'a>>,
    /// For each instance, its line and its file.
    pub lines: Vec<(&'a FragmentLine<'a>, usize)>,
}

pub struct Instance<'a> {
    /// The fragment's name and the instance's number.
    pub name: String,
    pub fragment: &'a Fragment<'a>,
    /// Where the effect makes it.
    pub span: Span,
    pub is_built_in: bool,
}

pub fn declare<'a>(effect: &'a Effect<'a>) -> Declared<'a> {
    let steps = effect.techniques.iter().flat_map(|technique| &technique.passes).flat_map(|pass| &pass.steps);
    let quoted = steps.filter_map(|step| if let Step::Path(line) = step { Some(line) } else { None });
    let mut declared = Declared { files: Vec::new(), lines: Vec::new() };
    for line in effect.fragments.iter().chain(quoted) {
        let (path, near_library) = with_library_folder(effect, line);
        let known = declared.files.iter().position(|file| file.path == path && file.placeholders == line.placeholders);
        declared.lines.push((line, known.unwrap_or(declared.files.len())));
        if known.is_none() {
            declared.files.push(FragmentFile {
                path,
                near_library,
                placeholders: line.placeholders.clone(),
                span: line.span,
            });
        }
    }
    declared
}

impl<'a> Declared<'a> {
    /// `fragments` has one for each file.
    pub fn instances(&self, fragments: &'a [Fragment<'a>]) -> Vec<Instance<'a>> {
        let instance = |(number, &(line, file)): (usize, &(&FragmentLine, usize))| {
            let (fragment, is_built_in) = (&fragments[file], crate::is_in_library(&self.files[file].path));
            Instance { name: format!("{}{number}", fragment.name.text), fragment, span: line.span, is_built_in }
        };
        self.lines.iter().enumerate().map(instance).collect()
    }
}

/// A line's path with the folder of a library in place of its alias, or else the alias that it may have meant.
fn with_library_folder<'a>(effect: &Effect<'a>, line: &FragmentLine) -> (String, Option<&'a str>) {
    let Some((first, rest)) = line.path.split_once(['\\', '/']) else { return (line.path.clone(), None) };
    match effect.libraries.iter().find(|(alias, _)| alias.is(first)) {
        Some((_, folder)) => (format!("{folder}/{rest}"), None),
        None => (line.path.clone(), suggest(first, effect.libraries.iter().map(|(alias, _)| alias.text))),
    }
}
