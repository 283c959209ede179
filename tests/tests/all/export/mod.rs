//! Tests of exports in the libraries: opening their JSON, leaving out content, and Markdown.

mod markdown;
mod no_content;
mod opening;
