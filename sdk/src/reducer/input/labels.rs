//! Removes terminal escape sequences from the fields of an event that become titles, labels and status messages.
//!
//! `lane` does the same for prompts and notices, which can arrive in chunks. Replies and tool output are left as they
//! are, because a frontend may want to show their colours. So is the title of a tool call, because a sequence could
//! hide a part of a command from the person who must approve it.

use crate::decode::remove_escapes;
use crate::event::EventKind;

pub(super) fn clean_labels(kind: &mut EventKind) {
    match kind {
        EventKind::Session(info) => clean(&mut info.title),
        EventKind::Agent(info) => {
            clean(&mut info.description);
            clean(&mut info.name);
            clean(&mut info.agent_type);
        }
        EventKind::Status(report) => clean(&mut report.message),
        EventKind::Tool(update) => {
            if let Some(launch) = &mut update.launch {
                clean(&mut launch.description);
                clean(&mut launch.prompt);
                clean(&mut launch.agent_type);
            }
        }
        _ => {}
    }
}

fn clean(text: &mut Option<String>) {
    if let Some(text) = text {
        remove_escapes(text);
    }
}
