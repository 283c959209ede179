//! `offshoot export`: writes a session for others to read, as a web page, Markdown, JSON or an OpenTelemetry trace.

mod otlp;
mod output;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::error::ErrorKind;
use offshoot_sdk::{Catalog, Scope};

use self::output::Output;
use crate::context::{Context, Target};

#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    target: Target,

    /// What to write [default: by the output's extension, else markdown]
    #[arg(long, short)]
    format: Option<Format>,

    /// Write to this file instead of standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,

    #[command(flatten)]
    trace: Option<otlp::Args>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// One web page that works offline
    Html,
    /// A document for GitHub and the like
    #[value(alias = "md")]
    Markdown,
    /// Data that tree, show and export open again
    Json,
    /// An OpenTelemetry trace
    Otlp,
}

impl Format {
    fn of_extension(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "html" | "htm" => Some(Self::Html),
            "md" | "markdown" => Some(Self::Markdown),
            "json" => Some(Self::Json),
            _ => None,
        }
    }
}

impl Args {
    /// The format that the flags ask for, or the reason why they are wrong.
    fn format(&self) -> Result<Format, &'static str> {
        match (self.format, &self.trace, self.output_file()) {
            (None | Some(Format::Otlp), Some(_), _) => Ok(Format::Otlp),
            (Some(_), Some(_), _) => Err("the options of a trace can only be used with --format otlp"),
            (Some(format), None, _) => Ok(format),
            (None, None, Some(file)) => {
                Format::of_extension(file).ok_or("the output's name does not end in .html, .md or .json; add --format")
            }
            (None, None, None) => Ok(Format::Markdown),
        }
    }

    fn output_file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| *path != Path::new("-"))
    }
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let wrong_call = |problem| clap::Error::raw(ErrorKind::ArgumentConflict, format!("{problem}\n")).exit();
    let format = args.format().unwrap_or_else(wrong_call);
    let mut out = Output::open(args.output_file())?;
    let mut reducer = context.reducer(Scope::full(), None).catalog(Catalog::english());
    context.read(&args.target, &mut reducer)?;
    match format {
        Format::Otlp => otlp::run(context, &mut reducer, &args.trace.unwrap_or_default(), out.writer())?,
        Format::Html | Format::Markdown | Format::Json => bail!("not implemented"),
    }
    out.finish()
}
