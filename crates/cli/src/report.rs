//! What a job has to say, held until its turn to be printed.

use std::io::{self, Write};

use prismc_compiler::{CheckLevel, Diagnostic, Severity, Style};
pub use prismc_driver::{choose, error};

pub const STYLES: [(&str, Style); 3] = [("full", Style::Full), ("short", Style::Short), ("json", Style::Json)];

#[derive(Default)]
pub struct Report {
    pub stdout: String,
    pub stderr: String,
    pub failed: bool,
    pub style: Style,
}

impl Report {
    pub fn new(style: Style) -> Self {
        Self { style, ..Self::default() }
    }

    pub fn text(stdout: &str) -> Self {
        Self { stdout: stdout.to_owned(), ..Self::default() }
    }

    pub fn usage_error(message: String) -> Self {
        let mut report = Self::default();
        report.add(&[error("usage", message)]);
        report
    }

    pub fn add(&mut self, diagnostics: &[Diagnostic]) {
        for diagnostic in diagnostics {
            let is_coloured = self.style == Style::Full && console::colors_enabled_stderr();
            self.stderr += &diagnostic.render(if is_coloured { Style::Coloured } else { self.style });
            self.stderr.push('\n');
            self.failed |= diagnostic.severity == Severity::Error;
        }
    }

    /// Returns whether the job succeeded and could be heard.
    pub fn print(&self) -> bool {
        self.print_to(&mut io::stdout()) && io::stdout().flush().is_ok()
    }

    /// As [`Self::print`], with a standard output that may be buffered.
    pub fn print_to(&self, stdout: &mut dyn Write) -> bool {
        if !self.stderr.is_empty() {
            // Flushing keeps the two streams in order. There is nowhere to report that a message was lost.
            let _ = stdout.flush();
            let _ = io::stderr().write_all(self.stderr.as_bytes());
        }
        stdout.write_all(self.stdout.as_bytes()).is_ok() && !self.failed
    }
}

/// Takes `--check=` or `--diagnostics=`, which every mode has. Returns whether `argument` is one of them.
pub fn shared_flag(argument: &str, check: &mut CheckLevel, style: &mut Style) -> Result<bool, String> {
    if let Some(value) = argument.strip_prefix("--check=") {
        *check = choose("check level", value, &[("main", CheckLevel::MainFile), ("all", CheckLevel::All)])?;
    } else if let Some(value) = argument.strip_prefix("--diagnostics=") {
        *style = choose("style", value, &STYLES)?;
    } else {
        return Ok(false);
    }
    Ok(true)
}
