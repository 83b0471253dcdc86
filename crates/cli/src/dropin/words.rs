//! Command lines that are kept in files.

use std::borrow::Cow;
use std::fs;

/// Splits at white space. Double and single quotes group, and a backslash is an ordinary character, as paths need.
pub fn split_words(line: &str) -> Result<Vec<Cow<'_, str>>, String> {
    const TYPICAL_WORDS: usize = 32;
    let mut words = Vec::with_capacity(TYPICAL_WORDS);
    let mut rest = line.trim_ascii_start();
    while !rest.is_empty() {
        let mut word = Cow::Borrowed("");
        while let Some(first) = rest.bytes().next().filter(|byte| !byte.is_ascii_whitespace()) {
            let is_quote = |byte| matches!(byte, b'"' | b'\'');
            let part;
            (part, rest) = if is_quote(first) {
                rest[1..]
                    .split_once(char::from(first))
                    .ok_or_else(|| format!("missing closing `{}`", char::from(first)))?
            } else {
                rest.split_at(
                    rest.bytes().position(|byte| byte.is_ascii_whitespace() || is_quote(byte)).unwrap_or(rest.len()),
                )
            };
            word += part;
        }
        words.push(word);
        rest = rest.trim_ascii_start();
    }
    Ok(words)
}

/// A batch or response file.
pub(super) fn read_commands(path: &str) -> Result<String, String> {
    let bytes = fs::read(path).map_err(|cause| format!("cannot read `{path}`: {cause}"))?;
    Ok(prismc_base::decode(&bytes).into_owned())
}

pub(super) fn is_comment(line: &str) -> bool {
    line.trim_ascii_start().starts_with('#')
}

/// The arguments, with each `@file` replaced by the words of that file.
pub(crate) fn expand_response_files(arguments: &[impl AsRef<str>]) -> Result<Vec<String>, String> {
    /// Also what ends a file that names itself.
    const MAX_FILES: usize = 256;
    let mut pending: Vec<_> = arguments.iter().rev().map(|argument| argument.as_ref().to_owned()).collect();
    let (mut expanded, mut files) = (Vec::new(), 0);
    while let Some(argument) = pending.pop() {
        let Some(path) = argument.strip_prefix('@') else {
            expanded.push(argument);
            continue;
        };
        files += 1;
        if files > MAX_FILES {
            return Err(format!("more than {MAX_FILES} response files; does `{path}` name itself?"));
        }
        for line in read_commands(path)?.lines().rev().filter(|line| !is_comment(line)) {
            pending.extend(split_words(line)?.into_iter().rev().map(Cow::into_owned));
        }
    }
    Ok(expanded)
}
