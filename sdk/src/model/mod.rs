//! The data that a frontend displays: a session, its agents and their conversations. These types also define the JSON
//! that `schemas/` describes.

mod agent;
pub(crate) mod agent_index;
mod agent_state;
mod attachment;
mod block;
mod cost;
mod detail;
mod diagnostic;
mod export;
mod preview;
mod question;
mod raw;
mod readiness;
mod session;
mod status;
mod team;
mod tool;
mod turn;
mod usage;
mod usd;

pub use agent::{Agent, AgentKind, ChildlessLaunch, Subtree};
pub use agent_state::{ContextWindow, Mode, ReportedCost};
pub use attachment::{Attachment, AttachmentData, AttachmentKind};
pub use block::{Block, Body, Notice, Permission, PermissionOption, Plan, PlanEntry, Text};
pub use cost::{Cost, RequestCost};
pub use detail::{Detail, DisabledReason};
pub use diagnostic::{Diagnostic, DiagnosticKind};
pub use export::{Export, ExportedRequest};
pub use preview::{Diff, DiffOperation, Preview};
pub use question::{Question, QuestionField, QuestionKind, QuestionOption};
pub use raw::RawJson;
pub use readiness::Readiness;
pub use session::{ModifiedFile, Session};
pub use status::{Evidence, Source, Status};
pub use team::{Member, Task, Team, TeamMessage};
pub use tool::{Launch, Location, Terminal, Tool, ToolStatus};
pub use turn::Turn;
pub use usage::{Certainty, Tokens, Usage};
pub use usd::Usd;
