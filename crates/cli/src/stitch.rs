//! `prismc stitch X.stitchedeffect`: writes the effect as one `.fx` file.

use std::path::Path;

use prismc_compiler::stitch::{self, Profile};
use prismc_compiler::{CheckLevel, DiskFiles, Source, Style};

use crate::output::Outputs;
use crate::report::{Report, choose, shared_flag};

const USAGE: &str = "\
Usage: prismc stitch <effect.stitchedeffect> [options]

Joins the effect's fragments into one readable .fx file.

  -o <path>          The output; by default the input with the extension .fx
  -DNAME=value       The value of the placeholder {$NAME}
  -profile <p>       The shader model that blocks are chosen for: 2_0 or 3_0 (the default)
  --diagnostics=<s>  full, short or json
";

pub(crate) const PROFILES: [(&str, Profile); 2] = [("2_0", Profile::Model2), ("3_0", Profile::Model3)];

#[derive(Default)]
struct Arguments<'a> {
    input: Option<&'a str>,
    output: Option<&'a str>,
    placeholders: Vec<String>,
    profile: Profile,
    style: Style,
    wants_help: bool,
}

pub(crate) fn run(arguments: &[String]) -> bool {
    match parse(arguments) {
        Ok(Arguments { wants_help: true, .. }) => Report::text(USAGE),
        Ok(arguments @ Arguments { input: Some(input), .. }) => write(input, &arguments),
        Ok(_) => Report::usage_error("no input file; see `prismc stitch --help`".to_owned()),
        Err(message) => Report::usage_error(message),
    }
    .print()
}

fn parse(arguments: &[String]) -> Result<Arguments<'_>, String> {
    let (mut parsed, mut rest) = (Arguments::default(), arguments.iter().map(String::as_str));
    while let Some(argument) = rest.next() {
        let mut value = || rest.next().ok_or_else(|| format!("`{argument}` needs a value"));
        match argument {
            "-h" | "--help" => parsed.wants_help = true,
            "-o" => parsed.output = Some(value()?),
            "-profile" => parsed.profile = choose("profile", value()?, &PROFILES)?,
            "-D" => parsed.placeholders.push(value()?.to_owned()),
            _ if let Some(placeholder) = argument.strip_prefix("-D") => {
                parsed.placeholders.push(placeholder.to_owned())
            }
            _ if shared_flag(argument, &mut CheckLevel::default(), &mut parsed.style)? => {}
            _ if argument.starts_with('-') => {
                return Err(format!("unknown option `{argument}`; see `prismc stitch --help`"));
            }
            _ if let Some(first) = parsed.input => {
                return Err(format!("more than one input: `{first}` and `{argument}`"));
            }
            _ => parsed.input = Some(argument),
        }
    }
    Ok(parsed)
}

fn write(input: &str, arguments: &Arguments<'_>) -> Report {
    let mut report = Report::new(arguments.style);
    let options = stitch::Options { profile: arguments.profile, placeholders: &arguments.placeholders };
    match stitch::stitch(Source::file(input), &options, &DiskFiles) {
        Ok(stitched) => {
            report.add(&stitched.warnings);
            let output = arguments
                .output
                .map_or_else(|| Path::new(input).with_extension("fx").display().to_string(), str::to_owned);
            let text = stitched.value.text();
            match Outputs::default().write(&output, text.as_bytes(), &stitched.dependencies) {
                Ok(()) => report.stdout = format!("{input} -> {output} ({} bytes)\n", text.len()),
                Err(error) => report.add(&[*error]),
            }
        }
        Err(failure) => report.add(&failure.diagnostics),
    }
    report
}
