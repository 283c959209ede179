//! `offshoot export --format otlp`: prints a session as an OpenTelemetry trace, or sends it to a collector.

use std::io::{self, Write};

use anyhow::{Result, bail};
use offshoot_otlp::{Exporter, Options, Report, Trace, Variables};
use offshoot_sdk::{Catalog, Reducer, Timestamp};

use crate::context::{Context, clock};
use crate::render::text::one_line;

/// A time by which every timeout has passed: the start of the year 9000.
const FAR_FUTURE: Timestamp = Timestamp::from_millis(221_845_392_000_000);

#[derive(Debug, Default, clap::Args)]
#[command(next_help_heading = "Tracing")]
#[group(id = "trace")]
#[command(group = clap::ArgGroup::new("sending").multiple(true))]
pub struct Args {
    /// Send the trace to the endpoint in OTEL_EXPORTER_OTLP_ENDPOINT, instead of printing it
    #[arg(long, group = "sending")]
    send: bool,

    /// Send the trace to this OTLP/HTTP endpoint, such as http://localhost:4318
    #[arg(long, value_name = "URL", group = "sending")]
    endpoint: Option<String>,

    /// Put conversation text in the trace: prompts, replies, titles, tools' input and output, and error messages
    #[arg(long)]
    content: bool,

    /// Also send the turns and tool calls that are still in progress, as from a machine that is about to be discarded
    #[arg(long, requires = "sending")]
    unfinished: bool,

    /// Also send the spans that this machine has already sent to the endpoint
    #[arg(long, requires = "sending")]
    resend: bool,

    /// Whether `--no-content` was given, which outranks the variable that asks for content.
    #[arg(skip)]
    pub no_content: bool,
}

impl Args {
    fn sends(&self) -> bool {
        self.send || self.endpoint.is_some()
    }

    /// Whether a silent agent counts as lost depends on the clock, and a printed trace must not.
    pub fn set_clock(&self, reducer: &mut Reducer) {
        if !self.sends() {
            reducer.set_now(FAR_FUTURE);
        }
    }
}

pub fn run(context: &Context, reducer: &mut Reducer, args: &Args, out: &mut dyn Write) -> Result<()> {
    let mut variables = Variables::from_env();
    let mut options = Options::from_variables(&mut variables);
    if args.content || args.no_content {
        options = options.content(args.content);
    }
    if args.sends() {
        return send(context, reducer, args, options, variables);
    }
    print_notes(variables.warnings());
    // Other programs read the same variables, so an endpoint in them is no request to send a session there.
    if let Some(variable) = variables.endpoint_variable() {
        print_notes([context.catalog.format("cli.trace.notSent", &[("variable", &variable)])]);
    }
    Ok(Trace::new(&reducer.session(), reducer.requests(), &options).write_json(out)?)
}

fn send(
    context: &Context,
    reducer: &mut Reducer,
    args: &Args,
    options: Options,
    mut variables: Variables,
) -> Result<()> {
    if let Some(variable) = variables.disabled_by() {
        print_notes([context.catalog.format("cli.trace.disabled", &[("variable", &variable)])]);
        return Ok(());
    }
    let mut exporter =
        Exporter::new(args.endpoint.as_deref(), &mut variables)?.unfinished(args.unfinished).resend(args.resend);
    if let Some(state) = context.bridge.home().folder("XDG_STATE_HOME", ".local/state") {
        exporter = exporter.history(state.join("offshoot").join("sent"));
    }
    print_notes(variables.warnings());
    let trace = Trace::new(&reducer.session(), reducer.requests(), &options.untimed_start(clock()));
    let report = exporter.send(&trace)?;
    print_notes(&report.warnings);
    print_notes(summary(&report, &trace, exporter.endpoint(), &context.catalog));
    if report.rejected > 0 {
        let total = report.sent + report.rejected;
        bail!("{} rejected {} of {total} spans; --resend sends all again", exporter.endpoint(), report.rejected);
    }
    Ok(())
}

fn summary(report: &Report, trace: &Trace, endpoint: &str, catalog: &Catalog) -> Vec<String> {
    let spans = catalog.count("cli.trace.spans", report.sent);
    let mut lines =
        vec![catalog.format("cli.trace.sent", &[("spans", &spans), ("trace", &trace.id()), ("endpoint", &endpoint)])];
    for (key, count) in [("cli.trace.sentBefore", report.sent_before), ("cli.trace.heldBack", report.held_back)] {
        if count > 0 {
            lines.push(catalog.count(key, count));
        }
    }
    lines
}

fn print_notes(notes: impl IntoIterator<Item = impl AsRef<str>>) {
    for note in notes {
        // Ignore write errors: a closed standard error must not fail the command.
        writeln!(io::stderr(), "offshoot: {}", one_line(note.as_ref())).ok();
    }
}
