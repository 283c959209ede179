//! `offshoot export`: writes a session for others to read, as a web page, Markdown, JSON or an OpenTelemetry trace.

mod otlp;
mod output;

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::error::ErrorKind;
use offshoot_sdk::{AgentId, Catalog, Event, Reducer, Scope};

use self::output::Output;
use crate::context::{Context, Target};
use crate::export::{self, Format};
use crate::render;

#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    target: Target,

    /// What to write [default: by the output's extension, else markdown]
    #[arg(long, short)]
    format: Option<Format>,

    /// Write to this file instead of standard output
    #[arg(long, short, value_name = "FILE", conflicts_with_all = ["send", "endpoint"])]
    output: Option<PathBuf>,

    /// Leave out all content, such as prompts, replies, tools' input and output, titles and paths. The tree, the
    /// statuses, times, tokens and costs stay
    #[arg(long, conflicts_with = "content")]
    no_content: bool,

    #[command(flatten)]
    trace: Option<otlp::Args>,
}

fn format_of_extension(path: &Path) -> Option<Format> {
    match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
        "html" | "htm" => Some(Format::Html),
        "md" | "markdown" => Some(Format::Markdown),
        "json" => Some(Format::Json),
        _ => None,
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
                format_of_extension(file).ok_or("the output's name does not end in .html, .md or .json; add --format")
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
    match args.output_file() {
        Some(path) => output::refuse_transcript(&context.bridge, path)?,
        None if format == Format::Html && io::stdout().is_terminal() => {
            bail!("a web page is not written to a terminal; add -o FILE.html");
        }
        None => {}
    }
    let mut reducer = context.reducer(Scope::full(), None);
    if format == Format::Otlp {
        // A trace is read by programs, so it is the same in every language.
        reducer = reducer.catalog(Catalog::english());
    }
    context.read(&args.target, &mut reducer)?;
    let tree = reducer.session_in(&Scope::tree());
    render::warn(&tree.diagnostics, Some(&args.target.name(&tree.id)), &context.catalog);

    let mut out = Output::open(args.output_file())?;
    if format == Format::Otlp {
        write_trace(context, reducer, args, out.writer())?;
    } else {
        let export = reducer.into_export();
        let export = if args.no_content { export.without_content() } else { export };
        export::write(export, format, &context.catalog, out.writer())?;
    }
    out.finish()
}

fn write_trace(context: &Context, mut reducer: Reducer, args: Args, out: &mut dyn Write) -> Result<()> {
    let mut trace_args = args.trace.unwrap_or_default();
    trace_args.no_content = args.no_content;
    trace_args.set_clock(&mut reducer);
    if args.no_content {
        let export = reducer.export().without_content();
        reducer.reset();
        reducer.apply(Event::new(AgentId::root(), export));
    }
    otlp::run(context, &mut reducer, &trace_args, out)
}
