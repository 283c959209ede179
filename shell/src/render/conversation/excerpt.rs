//! Renders one block whole and marked, between the blocks around it, as `show --at` does.

use offshoot_sdk::{Agent, Block, Preview, Tool};
use serde_json::Value;

use super::Conversation;
use crate::render::RenderOptions;
use crate::render::line::{Line, Tone};

/// The mark before each line of the chosen block. The other blocks are indented as far.
const MARK: &str = "▌ ";
const NO_MARK: &str = "  ";

impl Conversation<'_> {
    /// Renders the block at `index` and `context` blocks on each side, and says how many are left out.
    pub fn excerpt(&self, agent: &Agent, index: usize, context: usize) -> Vec<Line> {
        let blocks = agent.blocks();
        let shown = index.saturating_sub(context)..blocks.len().min(index.saturating_add(context).saturating_add(1));
        let inner = self.with_width(self.options.width.saturating_sub(NO_MARK.len()).max(1));
        let left_out = |key, count| match count {
            0 => Vec::new(),
            count => vec![Line::new(), Line::of(Tone::Dim, &self.options.catalog.count(key, count))],
        };
        let mut lines = left_out("cli.blocksBefore", shown.start);
        for position in shown.clone() {
            let (mark, block_lines) = if position == index {
                (MARK, inner.whole_block(&blocks[position]))
            } else {
                (NO_MARK, inner.block(&blocks[position]))
            };
            lines.push(Line::new());
            lines.extend(block_lines.into_iter().map(|line| Line::of(Tone::Warn, mark).join(line)));
        }
        lines.extend(left_out("cli.blocksAfter", blocks.len() - shown.end));
        lines
    }

    fn with_width(&self, width: usize) -> Self {
        Self { options: RenderOptions { width, ..self.options }, ..*self }
    }

    /// Renders everything in which a search can find a match. Long lines are wrapped instead of cut.
    fn whole_block(&self, block: &Block) -> Vec<Line> {
        let unlimited = Self { verbose: true, ..self.with_width(usize::MAX) };
        let mut lines = unlimited.block(block);
        if let Some(tool) = block.tool() {
            let shown: Vec<String> = lines.iter().map(|line| line.spans().map(|(_, text)| text).collect()).collect();
            let shown = without_white_space(&shown.concat());
            for (name, text) in tool_texts(tool, self.options) {
                if !shown.contains(&without_white_space(&text)) {
                    lines.extend(labelled(&name, &text));
                }
            }
        }
        for attachment in block.attachments() {
            let name = attachment.name.as_deref().unwrap_or(self.options.catalog.get("attachment.resource"));
            lines.extend(attachment.description.iter().chain(&attachment.text).flat_map(|text| labelled(name, text)));
        }
        lines.into_iter().flat_map(|line| wrapped(line, self.options.width)).collect()
    }
}

/// Each value of a call's input with its name, and the output. The usual rendering shows only some of them.
fn tool_texts(tool: &Tool, options: RenderOptions<'_>) -> Vec<(String, String)> {
    let input = options.catalog.get("cli.hit.toolInput");
    let output = options.catalog.get("cli.hit.toolOutput");
    let mut texts = Vec::new();
    match (&tool.raw_input, &tool.preview) {
        (Some(raw), _) => add_values(input, raw.to_value(), &mut texts),
        (None, Some(Preview::Command { command })) => texts.push((input.to_owned(), command.clone())),
        (None, _) => texts.extend(tool.launch.iter().filter_map(|launch| Some((input.into(), launch.prompt.clone()?)))),
    }
    match (&tool.output, &tool.raw_output) {
        (Some(text), _) => texts.push((output.to_owned(), text.clone())),
        (None, Some(raw)) => add_values(output, raw.to_value(), &mut texts),
        (None, None) => {}
    }
    texts
}

fn add_values(name: &str, value: Value, texts: &mut Vec<(String, String)>) {
    match value {
        Value::Null => {}
        Value::String(text) => texts.push((name.to_owned(), text)),
        Value::Array(items) => items.into_iter().for_each(|item| add_values(name, item, texts)),
        Value::Object(fields) => fields.into_iter().for_each(|(name, field)| add_values(&name, field, texts)),
        other => texts.push((name.to_owned(), other.to_string())),
    }
}

fn labelled(name: &str, text: &str) -> Vec<Line> {
    let label = Line::of(Tone::Dim, &format!("  {name}: "));
    match text.trim_end().lines().collect::<Vec<_>>()[..] {
        [only] => vec![label.with(Tone::Plain, only)],
        ref lines => {
            [label].into_iter().chain(lines.iter().map(|line| Line::of(Tone::Plain, &format!("    {line}")))).collect()
        }
    }
}

fn without_white_space(text: &str) -> String {
    crate::render::text::plain(text).split_whitespace().collect()
}

/// Breaks a long line into several, which take the tone of its last span.
fn wrapped(line: Line, width: usize) -> Vec<Line> {
    if line.width() <= width {
        return vec![line];
    }
    let tone = line.spans().last().map_or(Tone::Plain, |(tone, _)| tone);
    let text: String = line.spans().map(|(_, text)| text).collect();
    let indent = " ".repeat((text.len() - text.trim_start_matches(' ').len()).min(width / 2));
    let options = textwrap::Options::new(width).subsequent_indent(&indent);
    textwrap::wrap(&text, options).iter().map(|part| Line::of(tone, part)).collect()
}
