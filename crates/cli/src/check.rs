//! `prismc check FILES`: checks every function body and writes nothing.

use prismc_compiler::{Compiler, DiskFiles, Source};

use crate::dropin::{self, Action, Tool};
use crate::parallel;
use crate::report::Report;

const USAGE: &str = "\
Usage: prismc check <files> [options]

Checks every declaration and function body of each file, and of what it includes.
It takes the flags of `prismc dxc`, such as -D, -I, -HV, -spirv and -WX. -T is optional.
";

pub(crate) fn run(arguments: &[String]) -> bool {
    let command = match dropin::parse_flags(Tool::Dxc, arguments) {
        Ok(command) if command.action == Action::Help => return Report::text(USAGE).print(),
        Ok(command) if command.inputs.is_empty() => return Report::usage_error("no input files".to_owned()).print(),
        Ok(command) => command,
        Err(message) => return Report::usage_error(message).print(),
    };
    let check = |compiler: &mut Compiler, path: &String| {
        let mut report = Report::new(command.style);
        let result = compiler.check(Source::file(path), &command.options, &DiskFiles);
        report.add(&result.map_or_else(|failure| failure.diagnostics, |output| output.warnings));
        report
    };
    let mut succeeded = true;
    parallel::for_each(&command.inputs, Compiler::trusting_cache, check, |report| succeeded &= report.print());
    succeeded
}
