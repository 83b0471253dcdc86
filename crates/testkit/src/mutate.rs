//! Damages cases at random. Whatever the source, the compiler must refuse it or write valid code.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;

use anyhow::{Result, bail};
use fastrand::Rng;

use crate::case;
use crate::compile::{Compiler, Target};

/// Words that tend to find a missing check, and that the cases seldom hold.
const STRANGERS: &str = "0 -1 4294967295 1e39 0x7fffffffffffffff \"\" void half double uint64_t float4x4 bool1x1 static const \
    groupshared inout out struct template this return discard sizeof Texture2D [] () {} :: ... # ## __LINE__";

/// Compiles one mutant of each case. Those that show a fault are kept.
pub fn check_mutants(compiler: &Compiler, target: Target, cases: &[PathBuf], seed: u64) -> Result<()> {
    let (mut rng, mut faults) = (Rng::with_seed(seed), Vec::new());
    let folder = tempfile::tempdir()?;
    eprintln!("the mutants are in {}", folder.path().display());
    let mut validated = HashSet::new();
    for (number, path) in cases.iter().enumerate() {
        let source = fs::read_to_string(path)?;
        let runs = case::parse(&source)?;
        let mut flags = runs[below(&mut rng, runs.len())].flags.clone();
        flags.extend(path.parent().map(|includes| format!("-I{}", includes.display())));
        let mutant = folder.path().join(format!("{number}.hlsl"));
        fs::write(&mutant, mutate(&source, &mut rng))?;
        let outcome = compiler.compile(target, &flags, &mutant).and_then(|compiled| match compiled.code {
            // The compiler cannot know what inline SPIR-V means, so its validity is the author's affair.
            Some(_) if source.contains("vk::ext_") || source.contains("vk::Spirv") => Ok(()),
            Some(code) if validated.insert(code.clone()) => target.validate(&code, &flags),
            _ => Ok(()),
        });
        match outcome {
            Ok(()) => fs::remove_file(&mutant)?,
            Err(error) => {
                faults.push(format!("{} {}\n{error:#}", target.arguments(&flags).join(" "), mutant.display()))
            }
        }
    }
    if faults.is_empty() {
        return Ok(());
    }
    let _kept = folder.keep();
    bail!("{}", faults.join("\n"))
}

fn mutate(source: &str, rng: &mut Rng) -> String {
    let code: String = source.lines().flat_map(|line| [line.split("//").next().unwrap_or(line), "\n"]).collect();
    let mut tokens = split(&code);
    let visible: Vec<_> = (0..tokens.len()).filter(|&at| !tokens[at].trim().is_empty()).collect();
    let strangers: Vec<_> = STRANGERS.split_whitespace().collect();
    for _ in 0..1 + below(rng, 2) {
        let at = visible[below(rng, visible.len())];
        // A token of the same sort more often gets past the parser.
        let alike: Vec<_> = visible.iter().copied().filter(|&other| sort(tokens[other]) == sort(tokens[at])).collect();
        let other = alike[below(rng, alike.len())];
        match below(rng, 6) {
            0 => tokens[at] = " ",
            1 => tokens.swap(at, other),
            2 => tokens[at] = strangers[below(rng, strangers.len())],
            _ => tokens[at] = tokens[other],
        }
    }
    tokens.concat()
}

/// Runs of letters and digits, and every other character alone.
fn split(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while !text.is_empty() {
        let word = text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len());
        let (token, rest) = text.split_at(text.ceil_char_boundary(word.max(1)));
        tokens.push(token);
        text = rest;
    }
    tokens
}

fn sort(token: &str) -> (bool, bool) {
    (token.starts_with(char::is_alphabetic), token.starts_with(char::is_numeric))
}

/// Draws 32 bits, so that a seed gives the same numbers on every host.
pub(crate) fn below(rng: &mut Rng, end: usize) -> usize {
    rng.u32(0..end as u32) as usize
}
