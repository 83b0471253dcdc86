//! A test for each file under `tests/cases` and for each seed of generated and mutated programs; see `docs/testing.md`.
//!
//! Each test runs in a child process, which is this program with `CHILD` set to the test's name.

use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result};
use libtest_mimic::{Arguments, Completion, Failed, Trial};
use prismc_testkit::generate::Program;
use prismc_testkit::{Compiler, Outcome, Target, check, check_effect, check_mutants};
use wait_timeout::ChildExt;

const CHILD: &str = "PRISMC_TEST_CHILD";
/// The exit status of a child whose case could not be executed in full.
const INCOMPLETE: u8 = 77;
const TIME_LIMIT: Duration = Duration::from_secs(120);
const EFFECTS: &str = "effects/";
const GENERATED: &str = "generated/";
const MUTATED: &str = "mutated/";
const DEFAULT_SEEDS: &str = "0..24";

fn main() -> Result<ExitCode> {
    if let Ok(name) = env::var(CHILD) {
        return Ok(match run(&name) {
            Ok(Outcome::Passed) => ExitCode::SUCCESS,
            Ok(Outcome::Incomplete(reason)) => report(&reason, INCOMPLETE),
            Err(error) => report(&error.chain().map(|cause| format!("{cause}\n")).collect::<String>(), 1),
        });
    }
    let mut names = case_names()?;
    // The references compile no effects.
    if !env::var("PRISMC_TEST_COMPILER").is_ok_and(|name| name == "reference") {
        names.extend(effect_names()?);
    }
    let seeds = env::var("PRISMC_TEST_SEEDS").unwrap_or(DEFAULT_SEEDS.into());
    let (start, end) = seeds.split_once("..").context("PRISMC_TEST_SEEDS is a range, such as 0..1000")?;
    for kind in [GENERATED, MUTATED] {
        names.extend((start.parse::<u64>()?..end.parse()?).map(|seed| format!("{kind}{seed}")));
    }
    let trials = names.into_iter().map(|name| Trial::ignorable_test(name.clone(), move || supervise(&name)));
    Ok(libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code())
}

fn report(text: &str, status: u8) -> ExitCode {
    eprint!("{text}");
    status.into()
}

/// Cargo and nextest start a test in its package's folder.
fn cases() -> Result<PathBuf> {
    Ok(fs::canonicalize("../../tests/cases")?)
}

fn case_names() -> Result<Vec<String>> {
    let (root, mut names) = (cases()?, Vec::new());
    for topic in root.read_dir()? {
        let topic = topic?.path();
        for file in topic.is_dir().then(|| topic.read_dir()).transpose()?.into_iter().flatten() {
            let file = file?.path();
            if file.extension().is_some_and(|extension| extension == "hlsl") {
                names.push(file.strip_prefix(&root)?.with_extension("").display().to_string());
            }
        }
    }
    names.sort();
    Ok(names)
}

fn effect_names() -> Result<Vec<String>> {
    let files = cases()?.with_file_name(EFFECTS).read_dir()?.map(|file| Ok(file?.file_name().display().to_string()));
    let files = files.collect::<Result<Vec<_>>>()?;
    Ok(files.iter().filter_map(|name| Some(format!("{EFFECTS}{}", name.strip_suffix(".fx")?))).collect())
}

fn supervise(name: &str) -> Result<Completion, Failed> {
    let mut log = tempfile::tempfile()?;
    let mut child = Command::new(env::current_exe()?).env(CHILD, name).stderr(log.try_clone()?).spawn()?;
    let mut text = String::new();
    if child.wait_timeout(TIME_LIMIT)?.is_none() {
        child.kill()?;
        text += "the compiler or the shader hangs\n";
    }
    let status = child.wait()?;
    log.rewind()?;
    log.read_to_string(&mut text)?;
    match status.code().map(u8::try_from) {
        Some(Ok(0)) => Ok(Completion::Completed),
        Some(Ok(INCOMPLETE)) if env::var_os("PRISMC_TEST_COMPLETE").is_none() => Ok(Completion::ignored_with(text)),
        Some(_) => Err(text.into()),
        None => Err(format!("{status}\n{text}").into()),
    }
}

fn run(name: &str) -> Result<Outcome> {
    let target = env::var("PRISMC_TEST_TARGET").map_or(Ok(Target::Spirv), |name| name.parse())?;
    let compiler = match env::var("PRISMC_TEST_COMPILER") {
        Ok(name) if name == "reference" => Compiler::Reference,
        Ok(program) if let Ok(extension) = env::var("PRISMC_TEST_VIA") => Compiler::RoundTrip { program, extension },
        Ok(path) => Compiler::Program(path),
        Err(_) => Compiler::Library(Default::default()),
    };
    let root = cases()?;
    let path = |name: &str| root.join(format!("{name}.hlsl"));
    if name.starts_with(EFFECTS) {
        return check_effect(target, &root.with_file_name(format!("{name}.fx"))).map(|()| Outcome::Passed);
    }
    if let Some(seed) = name.strip_prefix(MUTATED) {
        let paths: Vec<_> = case_names()?.iter().map(|name| path(name)).collect();
        return check_mutants(&compiler, target, &paths, seed.parse()?).map(|()| Outcome::Passed);
    }
    match name.strip_prefix(GENERATED) {
        Some(seed) => run_generated(&compiler, target, seed.parse()?),
        None => check(&compiler, target, &path(name)),
    }
}

/// A program that fails is cut down and kept, ready to become a case.
fn run_generated(compiler: &Compiler, target: Target, seed: u64) -> Result<Outcome> {
    let folder = tempfile::tempdir()?;
    fs::create_dir(folder.path().join(GENERATED))?;
    fs::copy(cases()?.join("case.hlsli"), folder.path().join("case.hlsli"))?;
    let path = folder.path().join(format!("{GENERATED}{seed}.hlsl"));
    let attempt = |program: &Program, path: &Path| {
        fs::write(path, program.to_case())?;
        check(compiler, target, path)
    };
    let mut program = Program::new(seed);
    attempt(&program, &path).or_else(|_| {
        let _kept = folder.keep();
        if env::var_os("PRISMC_TEST_SHRINK").is_some() {
            program.shrink(|smaller| attempt(smaller, &path).is_err());
        }
        attempt(&program, &path)
    })
}
