//! The list of ACP dialects, and what each one must provide. A *dialect* is all that one vendor's agent adds to the
//! protocol: its own fields, tool names, updates and methods.
//!
//! To add a dialect, write one file in this folder, declare it as a module, and add its name to `dialects!` below. The
//! file defines two items:
//!
//! - `DIALECT`, a [`Dialect`], which holds what does not depend on a session update.
//! - `Reader`, an [`UpdateReader`], which holds the vendor's `_meta` fields of one update and says what they mean.
//!
//! Every dialect is asked about every message, because a log may lack the `initialize` response that names the agent.
//! So a dialect must react only to marks that no other vendor uses with another meaning. If its marks are too plain for
//! that, it first checks that the session's harness is its own.

mod claude;
mod codex;
pub(super) mod copilot;
pub(super) mod facts;
mod gemini;
mod jetbrains;
mod lookup;
mod opencode;
mod qwen;
mod zed;

use self::facts::{CallFacts, LaunchFacts, SubagentFacts, TagFacts, TurnUsage};
pub(super) use self::lookup::*;
use super::Normalizer;
use super::updates::ParsedUpdate;
use super::wire::{Params, Update};
use crate::decode::Lazy;
use crate::ids::AgentId;
use crate::model::{DiffOperation, QuestionField, Tokens, ToolStatus};
use crate::time::Timestamp;

/// Defines `DIALECTS` and `Readers` from a list of modules. `Readers` is a struct and not a list of boxes, so that
/// reading an update allocates nothing.
macro_rules! dialects {
    ($($name:ident),* $(,)?) => {
        const DIALECTS: &[Dialect] = &[$($name::DIALECT),*];

        /// The number of fields that all dialects together add to a session update, outside `_meta`.
        pub(super) const UPDATE_FIELD_COUNT: usize = 0 $(+ $name::DIALECT.update_fields.len())*;

        /// The reader of each dialect, for one update. As an `UpdateReader`, it gives their merged answers.
        #[derive(Default)]
        pub(super) struct Readers<'a> {
            $($name: $name::Reader<'a>,)*
        }

        impl<'a> UpdateReader<'a> for Readers<'a> {
            fn meta_field(&mut self, key: &str) -> Option<&mut Lazy<'a>> {
                None$(.or_else(|| self.$name.meta_field(key)))*
            }

            fn parse_nested(&mut self) {
                $(self.$name.parse_nested();)*
            }

            fn tag_facts(&self) -> TagFacts<'a> {
                TagFacts::default()$(.or(self.$name.tag_facts()))*
            }

            fn request_tokens(&self) -> Option<Tokens> {
                None$(.or_else(|| self.$name.request_tokens()))*
            }

            fn call_facts(&self, update: &Update<'a>) -> CallFacts<'a> {
                CallFacts::default()$(.or(self.$name.call_facts(update)))*
            }

            fn permission_fields(&self) -> Option<Vec<QuestionField>> {
                None$(.or_else(|| self.$name.permission_fields()))*
            }

            fn launch_facts(&self, call: &CallView<'_, 'a>) -> Option<LaunchFacts<'a>> {
                let mut merged: Option<LaunchFacts<'a>> = None;
                $(if let Some(facts) = self.$name.launch_facts(call) {
                    merged = Some(merged.unwrap_or_default().or(facts));
                })*
                merged
            }

            fn subagent_facts(&self, update: &Update<'a>) -> Option<SubagentFacts<'a>> {
                None$(.or_else(|| self.$name.subagent_facts(update)))*
            }

            fn on_update(&self, normalizer: &mut Normalizer, agent: &AgentId, tag: &str, parsed: &ParsedUpdate<'a>) -> bool {
                $(self.$name.on_update(normalizer, agent, tag, parsed))||*
            }
        }
    };
}

// The order is the precedence: if two dialects give the same fact, the earlier one wins.
dialects! {
    qwen,
    claude,
    codex,
    opencode,
    gemini,
    copilot,
    jetbrains,
    zed,
}

/// The names that a dialect uses, and its rules for everything that is not a session update.
struct Dialect {
    /// The harness of the session, and the words that identify it in the agent's name in the `initialize` response.
    harness: Option<(&'static str, &'static [&'static str])>,
    /// The names of the tools that launch a child. They are compared without regard to case.
    launch_tools: &'static [&'static str],
    /// The names of the tools that ask the user the `questions` in their input.
    question_tools: &'static [&'static str],
    /// The fields that the vendor adds to a session update, outside `_meta`. `Update::dialect_field` returns them.
    update_fields: &'static [&'static str],
    /// The kinds of update that are read like ACP's `subagent_update`.
    subagent_updates: &'static [&'static str],
    /// The kinds of update that are skipped without a diagnostic.
    ignored_updates: &'static [&'static str],
    /// Returns the child's id, if the id of a child's session contains it.
    child_of_session: fn(&str) -> Option<&str>,
    /// Returns the id of the launching call, if a child's session is named after that call and not after the child.
    launch_of_session: fn(&str) -> Option<&str>,
    /// Returns the id of the launching call, if the id of a message to a child contains it.
    launch_of_message: fn(&str) -> Option<&str>,
    /// Returns the id of the launching call, if a message from a child is that call's result.
    launch_of_reply: fn(&str) -> Option<&str>,
    /// Returns the operation in the `_meta` of a diff.
    diff_operation: fn(Lazy<'_>) -> Option<DiffOperation>,
    /// Returns the id in the `_meta` of a plan's entry.
    plan_step_id: fn(Lazy<'_>) -> Lazy<'_>,
    /// Returns the time in the `_meta` of a whole message.
    message_time: fn(Lazy<'_>) -> Option<Timestamp>,
    /// Whether the harness sends an empty `oldText`, and not null, for a new file.
    sends_empty_old_text: bool,
    /// Returns the root's own tokens in the usage of a turn, if the harness counts in another way than ACP describes.
    turn_tokens: Option<fn(&mut Normalizer, TurnUsage) -> Option<Tokens>>,
    /// Handles a method that the normalizer does not know, given the agent whose session it names.
    on_method: fn(&mut Normalizer, &AgentId, &str, &Params<'_>),
    /// Handles an envelope, which is a message of the form `{"type": kind, "data": data}`.
    on_envelope: fn(&mut Normalizer, &str, Lazy<'_>),
}

impl Dialect {
    /// A dialect that adds nothing. Each dialect takes the fields that it does not need from here.
    const EMPTY: Self = Self {
        harness: None,
        launch_tools: &[],
        question_tools: &[],
        update_fields: &[],
        subagent_updates: &[],
        ignored_updates: &[],
        child_of_session: |_| None,
        launch_of_session: |_| None,
        launch_of_message: |_| None,
        launch_of_reply: |_| None,
        diff_operation: |_| None,
        plan_step_id: |_| Lazy::default(),
        message_time: |_| None,
        sends_empty_old_text: false,
        turn_tokens: None,
        on_method: |_, _, _, _| {},
        on_envelope: |_, _, _| {},
    };
}

/// What one dialect reads in one session update. Each method says nothing by default.
pub(super) trait UpdateReader<'a> {
    /// Returns the place for the value of a key of `_meta`, if the key is this dialect's. This lets one pass over
    /// `_meta` serve all dialects. A key goes only to the first dialect that takes it.
    fn meta_field(&mut self, _key: &str) -> Option<&mut Lazy<'a>> {
        None
    }

    /// Parses the objects inside `_meta` that several methods need. It is called once, after the fields are stored.
    fn parse_nested(&mut self) {}

    /// Says which flat child the update belongs to.
    fn tag_facts(&self) -> TagFacts<'a> {
        TagFacts::default()
    }

    /// Returns the tokens of one request to the model, if a text update reports them.
    fn request_tokens(&self) -> Option<Tokens> {
        None
    }

    /// Says what the vendor's fields add to an update of any tool call.
    fn call_facts(&self, _update: &Update<'a>) -> CallFacts<'a> {
        CallFacts::default()
    }

    /// Returns the questions that a request for permission asks, if the update is the call in such a request.
    fn permission_fields(&self) -> Option<Vec<QuestionField>> {
        None
    }

    /// Says what an update of a tool call tells about children.
    fn launch_facts(&self, _call: &CallView<'_, 'a>) -> Option<LaunchFacts<'a>> {
        None
    }

    /// Says what the vendor's fields add to an update about a native child.
    fn subagent_facts(&self, _update: &Update<'a>) -> Option<SubagentFacts<'a>> {
        None
    }

    /// Handles an update of `agent` that has a special meaning in this dialect. Returns true if it did so; the update
    /// is then not read in the standard way.
    fn on_update(
        &self,
        _normalizer: &mut Normalizer,
        _agent: &AgentId,
        _tag: &str,
        _parsed: &ParsedUpdate<'a>,
    ) -> bool {
        false
    }
}

/// An update of a tool call, as a dialect sees it when it looks for children.
pub(super) struct CallView<'v, 'a> {
    pub update: &'v Update<'a>,
    /// The session's harness, if it is known.
    pub harness: Option<&'static str>,
    /// Whether an earlier update has shown that the call is a launch.
    pub is_known_launch: bool,
    /// The latest title of the call, which may come from an earlier update.
    pub title: Option<&'v str>,
    /// The status that this update sets.
    pub status: Option<&'v ToolStatus>,
    /// The raw output in this update, under any of its names.
    pub raw_output: Lazy<'a>,
}
