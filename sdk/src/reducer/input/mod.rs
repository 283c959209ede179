//! The reducer's first stage: stores what events say. It runs for every event, so it does as little as it can.
//!
//! `apply` is the entry point, and the other files hold the data with its rules for merging. This stage writes
//! `Node::input`, the teams and the diagnostics, and sets the flags that tell `derive` what to compute again. It also
//! creates and merges nodes. It computes nothing in `Node::derived` or `Node::sent`.

mod apply;
pub(super) mod attachments;
pub(super) mod blocks;
pub(super) mod call;
pub(super) mod conversation;
pub(super) mod diagnostics;
mod labels;
pub(super) mod lane;
pub(super) mod models;
pub(super) mod node_input;
mod plan_links;
pub(super) mod ranked;
pub(super) mod replay;
mod request;
pub(super) mod stated_totals;
pub(super) mod status_reports;
pub(super) mod teams;
pub(super) mod timeline;
pub(super) mod turns;
pub(super) mod usage;
pub(super) mod waits;
pub(super) mod wake;
