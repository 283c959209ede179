//! The data that a frontend displays: a session, its agents and their conversations. These types also define the JSON
//! that `schemas/` describes.

mod agent;
mod block;
mod detail;
mod diagnostic;
mod raw;
mod readiness;
mod session;
mod status;
mod team;
mod tool;
mod usage;

pub use agent::{Agent, AgentKind, ChildlessLaunch, Subtree};
pub use block::{Block, Body, Notice, Permission, PermissionOption, Plan, PlanEntry, Text};
pub use detail::{Detail, DisabledReason};
pub use diagnostic::{Diagnostic, DiagnosticKind};
pub use raw::RawJson;
pub use readiness::Readiness;
pub use session::{ModifiedFile, Session};
pub use status::{Evidence, Source, Status};
pub use team::{Member, Task, Team, TeamMessage};
pub use tool::{Diff, Launch, Preview, Tool, ToolStatus};
pub use usage::{Certainty, Tokens, Usage};
