//! The shapes of OpenCode's objects, and what their ids say.

use offshoot_sdk::Timestamp;
use offshoot_sdk::decode::Lazy;

records! {
    SessionObject {
        id, #[serde(rename = "parentID")] parent_id, directory, title, version, agent, permission, revert, time
    }
    Revert { #[serde(rename = "messageID")] message_id }
    PermissionRule { permission, action }
    Times { created, updated, completed, start, end }

    Message {
        id, #[serde(rename = "sessionID")] session_id, role, time, #[serde(rename = "modelID")] model_id, agent, tokens,
        cost, finish, error, summary, #[serde(rename = "parentID")] parent_id
    }
    ErrorObject { name, data, message }
    Counts { total, input, output, reasoning, cache, read, write }

    Part {
        id, #[serde(rename = "sessionID")] session_id, #[serde(rename = "messageID")] message_id, r#type, text, time,
        synthetic, tool, #[serde(rename = "callID")] call_id, state, tokens, reason, auto, prompt, command, mime,
        filename, url, cost
    }
    ToolState { status, input, output, error, metadata, time, attachments }
    ToolArguments {
        file_path, old_string, new_string, replace_all, questions, #[serde(rename = "task_id")] task_id,
        #[serde(rename = "session_id")] session_id
    }
    QuestionArguments { multiple }
    ToolMetadata { session_id, background, files, diff, exists, exit, answers, output, interrupted }
    PatchedFile { file_path, r#type, move_path, patch, diff }

    /// One line of `opencode run --format json`.
    StreamLine { r#type, timestamp, #[serde(rename = "sessionID")] session_id, part, error }

    /// What Offshoot's plugin sends: some events of one root session and its descendants. A log of a plugin's calls
    /// has one event a line, in `input`.
    Delivery { opencode_session, events, exited, hook, input, event }
    BusEvent { r#type, properties }
    Properties {
        id, #[serde(rename = "sessionID")] session_id, #[serde(rename = "partID")] part_id,
        #[serde(rename = "requestID")] request_id, #[serde(rename = "permissionID")] permission_id,
        #[serde(rename = "callID")] call_id, info, part, field, delta, status, r#type, error, permission, patterns,
        title, tool
    }
}

impl StreamLine<'_> {
    pub(super) fn is_own(&self) -> bool {
        let has_body = self.part.object::<Part<'_>>().message_id.is_some() || self.error.is_some();
        self.r#type.is_some() && self.timestamp.is_some() && self.session_id.is_some() && has_body
    }
}

impl<'a> Delivery<'a> {
    pub(super) fn is_own(&self) -> bool {
        self.opencode_session.is_some() || self.events().iter().any(|event| event.properties.is_some())
    }

    pub(super) fn events(&self) -> Vec<BusEvent<'a>> {
        if self.hook.is("event") {
            vec![self.input.object::<Self>().event.object()]
        } else if self.opencode_session.is_some() {
            self.events.items().into_iter().map(Lazy::object).collect()
        } else {
            Vec::new()
        }
    }
}

impl<'a> Message<'a> {
    pub(super) fn times(&self) -> Times<'a> {
        self.time.object()
    }

    /// Whether this is a reply that nothing more will be added to.
    pub(super) fn has_ended(&self) -> bool {
        self.times().completed.is_some() || self.error.is_some()
    }
}

impl Part<'_> {
    /// Whether this is a text or a thought that the model is still writing. It is stored empty until it is whole.
    pub(super) fn is_being_written(&self) -> bool {
        let times: Times<'_> = self.time.object();
        (self.r#type.is("text") || self.r#type.is("reasoning")) && times.start.is_some() && !times.end.is_some()
    }
}

/// The time at which an id was made, if that was after `earliest`.
///
/// After its prefix, an id has 12 hex digits of `milliseconds * 4096 + counter`. They wrap around every 795 days, so
/// only the distance from a known time is certain.
pub(super) fn time_of_id(id: &str, earliest: Timestamp) -> Option<Timestamp> {
    const PERIOD: i64 = 1 << 36;
    let digits = i64::from_str_radix(id.split_once('_')?.1.get(..12)?, 16).ok()?;
    let distance = ((digits >> 12) - earliest.millis() % PERIOD).rem_euclid(PERIOD);
    // A distance of almost a whole period is really a small step back.
    (distance < PERIOD - PERIOD / 16).then(|| Timestamp::from_millis(earliest.millis().saturating_add(distance)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_of_an_id_is_right_across_the_wrap_of_its_digits() {
        let wrap = 26 << 36;
        let before = Timestamp::from_millis(wrap - 5);
        assert_eq!(time_of_id("prt_000000003001abc", before), Some(Timestamp::from_millis(wrap + 3)));
        assert_eq!(time_of_id("prt_fffffffff001abc", before), Some(Timestamp::from_millis(wrap - 1)));
        assert_eq!(time_of_id("prt_ffffffff0001abc", before), None);
        assert_eq!(time_of_id("prt_1", before), None);
    }
}
