//! Runs two SPIR-V builds of one shader on the same inputs and compares what they write.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use clap::Parser;

use gpudiff::plan::{Plan, Purpose};
use gpudiff::reflect::{Shader, Unsupported};
use gpudiff::verdict::{self, Verdict};
use gpudiff::{interface, judge, worker};

/// Runs two SPIR-V builds of one shader on the same inputs and compares what they write.
#[derive(Parser)]
#[command(
    version,
    after_help = "Exit status: 0 same, 1 differs, 2 error, 3 interface, 4 crash, 5 timeout, 6 inconclusive"
)]
struct Args {
    /// The module that is taken to be right
    reference: PathBuf,
    /// The module under test
    candidate: PathBuf,
    /// Another build by the reference compiler; values on which the two disagree do not count
    #[arg(long, value_name = "SECOND_REFERENCE")]
    witness: Option<PathBuf>,
    /// A build of the same source whose buffer types say how to fill untyped buffers
    #[arg(long, value_name = "TYPED")]
    types: Option<PathBuf>,
    /// The number of input sets
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u32).range(1..))]
    seeds: u32,
    /// The reference's time limit for each seed; the candidate gets twice as long
    #[arg(long, value_name = "SECONDS", default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    /// Time both modules on a large workload instead of comparing their outputs
    #[arg(long, conflicts_with = "witness")]
    time: bool,
    /// The job of a child process, as JSON
    #[arg(long, hide = true)]
    worker: Option<String>,
}

fn main() -> ExitCode {
    ExitCode::from(run(&Args::parse()).unwrap_or_else(|error| {
        eprintln!("gpudiff: {error:#}");
        verdict::ERROR
    }))
}

fn run(args: &Args) -> Result<u8> {
    let verdict = match (load(args), &args.worker) {
        (Ok((shaders, plan)), Some(job)) => {
            worker::work(&shaders, &plan, &serde_json::from_str(job)?)?;
            return Ok(0);
        }
        (Ok((shaders, plan)), None) => {
            judge::judge(&plan, shaders.len(), args.seeds, Duration::from_secs(args.timeout.into()))?
        }
        (Err(error), _) => match error.downcast_ref::<Unsupported>() {
            Some(unsupported) => Verdict::inconclusive(unsupported.to_string()),
            None => error.downcast()?,
        },
    };
    println!("{verdict}");
    Ok(verdict.exit_status())
}

/// The modules and the plan for them. A verdict that needs no device comes back as the error.
fn load(args: &Args) -> Result<(Vec<Shader>, Plan)> {
    let reference = trusted(&args.reference)?;
    let candidate = Shader::parse(&read(&args.candidate)?).map_err(|error| match error.is::<Unsupported>() {
        true => anyhow!(Verdict::Interface { reason: format!("only the candidate is {error}") }),
        false => anyhow!(Verdict::Crash { reason: format!("the candidate is malformed: {error:#}") }),
    })?;
    if let Some(reason) = interface::conflict(&reference, &candidate) {
        bail!(Verdict::Interface { reason });
    }
    let witness = args.witness.as_deref().map(trusted).transpose()?;
    if let Some(reason) = witness.as_ref().and_then(|witness| interface::conflict(&reference, witness)) {
        bail!(Verdict::inconclusive(format!("the witness has another interface: {reason}")));
    }
    let types = args.types.as_deref().map(trusted).transpose()?;
    let shaders: Vec<_> = [reference, candidate].into_iter().chain(witness).collect();
    let plan = Plan::new(&shaders, types.as_ref(), if args.time { Purpose::Time } else { Purpose::Compare })?;
    Ok((shaders, plan))
}

fn read(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Loads a module that is not under test, so that a fault in it is an error and not a verdict.
fn trusted(path: &Path) -> Result<Shader> {
    Shader::parse(&read(path)?).with_context(|| format!("{} is malformed", path.display()))
}
