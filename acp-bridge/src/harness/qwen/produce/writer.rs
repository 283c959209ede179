//! Writes an agent's transcript as a JSON Lines file in Qwen Code's format. Each child gets its own transcript and a
//! *sidecar*, a small `.meta.json` file that holds the child's parent, type and status.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use offshoot_sdk::{Status, Timestamp, Tokens, ToolCallId, ToolStatus};
use serde_json::{Map, Value, json};

use super::{History, LaunchHandle};
use crate::Error;
use crate::harness::is_safe_name;
use crate::harness::kit::first_record;
use crate::harness::qwen::layout::{agent_file, children_folder};

/// The value of the `writer` field in every record. It gives the format's version, and only a file that has this value
/// may be appended to.
const WRITER_TAG: &str = "offshoot/1";

/// Writes one agent's transcript, and creates the writers for its children.
///
/// A crash of the program loses at most the record that is being written. Each record is appended in one write, and a
/// child's sidecar (its `.meta.json` file) is replaced by an atomic rename.
///
/// ```
/// use offshoot_acp_bridge::produce::{LaunchHandle, TranscriptWriter};
/// use offshoot_sdk::{Launch, Status};
///
/// let folder = tempfile::tempdir().unwrap();
/// let mut root = TranscriptWriter::create(folder.path(), "s1", "/work/app")?;
/// let mut launch = LaunchHandle::new("call-1", Launch::new().prompt("Survey the tests"));
/// root.launch(&launch)?;
/// let mut child = root.child(&launch)?;
/// launch.ready();
/// root.readiness(&launch)?;
/// child.finish(Status::Completed)?;
/// root.launch_result(&launch, Status::Completed, "Twelve tests")?;
/// # Ok::<(), offshoot_acp_bridge::Error>(())
/// ```
#[derive(Debug)]
pub struct TranscriptWriter {
    file: File,
    path: PathBuf,
    /// The fields that every record has.
    common_fields: Map<String, Value>,
    /// The `uuid` of the record that the next record names as its parent.
    last_uuid: Option<String>,
    /// The content of a child's sidecar. `None` for the root, which has no sidecar.
    sidecar: Option<Value>,
    /// For each open launch, the readiness in its latest `agent_session_ready` record.
    recorded_readiness: HashMap<ToolCallId, bool>,
    /// The tool name of each call that has no result yet. The result record repeats that name.
    open_calls: HashMap<ToolCallId, String>,
    /// The time from `set_time`, which is used instead of the system clock.
    time: Option<Timestamp>,
}

impl TranscriptWriter {
    /// Creates the root's transcript, `<folder>/chats/<session>.jsonl`, which must not exist yet. The transcripts of
    /// children go to `<folder>/subagents/<session>/`.
    pub fn create(folder: impl AsRef<Path>, session: &str, cwd: &str) -> Result<Self, Error> {
        if !is_safe_name(session) {
            return Err(Error::io(session)(io::Error::new(
                io::ErrorKind::InvalidInput,
                "a session id must be fit for a file name",
            )));
        }
        let path = folder.as_ref().join("chats").join(format!("{session}.jsonl"));
        Self::start(path, fields(json!({"sessionId": session, "cwd": cwd, "writer": WRITER_TAG})))
    }

    /// Reopens a transcript that a `TranscriptWriter` wrote, and returns a writer for it together with its history.
    /// Nothing is removed from the file: the next record is appended, and names the last record kept in the history as
    /// its parent.
    ///
    /// A transcript that a harness wrote is refused, because Offshoot only reads those. [`History::read`] accepts a
    /// transcript in this format from any writer.
    pub fn resume(transcript: impl AsRef<Path>) -> Result<(Self, History), Error> {
        let path = transcript.as_ref();
        let history = History::read(path)?;
        let mut writer = Self::reopen(path).map_err(Error::io(path))?;
        writer.last_uuid.clone_from(&history.last_kept_uuid);
        if let Some(sidecar) = &mut writer.sidecar {
            sidecar["resumeCount"] = (sidecar["resumeCount"].as_u64().unwrap_or(0) + 1).into();
        }
        writer.write_sidecar(Status::Running)?;
        Ok((writer, history))
    }

    /// Returns the path of the transcript.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Uses `time` instead of the system clock for all later records. Children that are created later inherit it.
    pub fn set_time(&mut self, time: Timestamp) {
        self.time = Some(time);
    }

    /// Records a prompt.
    pub fn user(&mut self, text: &str) -> Result<(), Error> {
        self.append(json!({"type": "user", "message": {"role": "user", "parts": [{"text": text}]}}))
    }

    /// Records one response of the model: its text, which may be empty, and its token usage. Record the tool calls of
    /// the response after this.
    pub fn assistant(&mut self, text: &str, model: &str, tokens: Tokens) -> Result<(), Error> {
        let usage = json!({
            "promptTokenCount": tokens.total().saturating_sub(tokens.output),
            "cachedContentTokenCount": tokens.cache_read,
            "cacheCreationTokenCount": tokens.cache_write,
            "candidatesTokenCount": tokens.output,
            "totalTokenCount": tokens.total(),
        });
        self.append(json!({"type": "assistant", "model": model, "usageMetadata": usage, "message": {"role": "model", "parts": [{"text": text}]}}))
    }

    /// Records a tool call. A successful `write_file` or `edit` counts as a change to the `file_path` in its input.
    pub fn call(&mut self, id: impl Into<ToolCallId>, name: &str, input: &Value) -> Result<(), Error> {
        let id = id.into();
        self.append(json!({"type": "assistant", "message": {"role": "model", "parts": [{"functionCall": {"id": id, "name": name, "args": input}}]}}))?;
        self.open_calls.insert(id, name.to_owned());
        Ok(())
    }

    /// Records the result of a tool call.
    pub fn result(&mut self, id: impl Into<ToolCallId>, status: ToolStatus, output: &str) -> Result<(), Error> {
        self.append_result(&id.into(), &status, output, Value::Null)
    }

    /// Records a tool call that launches a child. In a child's transcript, an `agent_session_ready` record with the
    /// value false follows immediately.
    pub fn launch(&mut self, launch: &LaunchHandle) -> Result<(), Error> {
        self.call(launch.call(), "agent", &launch.arguments())?;
        self.append_readiness_marker(launch.call(), false)?;
        self.readiness(launch)
    }

    /// Records that the child of a launch can be opened, if that has changed. Nothing is written to the root's
    /// transcript, because for a child of the root the child's own files show this.
    pub fn readiness(&mut self, launch: &LaunchHandle) -> Result<(), Error> {
        self.append_readiness_marker(launch.call(), launch.is_ready())
    }

    /// Records the result of a launch. [`Status::Running`] means that the child continues in the background.
    pub fn launch_result(&mut self, launch: &LaunchHandle, outcome: Status, text: &str) -> Result<(), Error> {
        self.readiness(launch)?;
        let status = match outcome {
            Status::Running | Status::Waiting | Status::Completed => ToolStatus::Completed,
            Status::Cancelled => ToolStatus::Cancelled,
            _ => ToolStatus::Failed,
        };
        self.append_result(launch.call(), &status, text, launch.display(outcome, text))
    }

    /// Creates the transcript and sidecar of the child of a launch, and returns the child's writer. The child's id is
    /// `<agent type>-<call id>`, and must be unique in the session.
    pub fn child(&self, launch: &LaunchHandle) -> Result<Self, Error> {
        let id = format!("{}-{}", launch.agent_type(), launch.call());
        let folder =
            if self.sidecar.is_some() { self.path.parent().map(Path::to_owned) } else { children_folder(&self.path) };
        let folder = folder.ok_or_else(|| Error::io(&self.path)(io::Error::other("it lies in no `chats` folder")))?;
        let mut common_fields = self.common_fields.clone();
        common_fields.extend(fields(json!({"agentId": id, "agentName": launch.agent_type(), "isSidechain": true})));
        let mut child = Self::start(agent_file(&folder, &id, "jsonl"), common_fields)?;
        child.time = self.time;
        child.sidecar = Some(json!({
            "agentId": id,
            "agentType": launch.agent_type(),
            "description": launch.launch().description,
            "parentSessionId": self.common_fields.get("sessionId"),
            "parentAgentId": self.common_fields.get("agentId"),
            "toolUseId": launch.call(),
            "depth": self.sidecar.as_ref().map_or(0, |own| own["depth"].as_u64().unwrap_or(0) + 1),
            "isBackgrounded": launch.launch().background,
            "createdAt": self.now(),
            "resumeCount": 0,
        }));
        child.write_sidecar(Status::Running)?;
        child.user(launch.launch().prompt.as_deref().unwrap_or_default())?;
        Ok(child)
    }

    /// Records how the agent's turn ended, and waits until the transcript is on disk.
    pub fn finish(&mut self, outcome: Status) -> Result<(), Error> {
        if self.sidecar.is_none() {
            self.append(json!({"type": "system", "subtype": "turn_result", "systemPayload": {"state": outcome}}))?;
        }
        self.file.sync_data().map_err(Error::io(&self.path))?;
        self.write_sidecar(outcome)
    }

    /// Creates a transcript file and its directory. Fails if the file exists.
    fn start(path: PathBuf, common_fields: Map<String, Value>) -> Result<Self, Error> {
        let create = || {
            fs::create_dir_all(path.parent().unwrap_or(&path))?;
            File::options().append(true).create_new(true).open(&path)
        };
        Ok(Self::from_file(create().map_err(Error::io(&path))?, path, common_fields))
    }

    fn from_file(file: File, path: PathBuf, common_fields: Map<String, Value>) -> Self {
        Self {
            file,
            path,
            common_fields,
            last_uuid: None,
            sidecar: None,
            recorded_readiness: Default::default(),
            open_calls: Default::default(),
            time: None,
        }
    }

    /// Opens a transcript for appending, if its first record has `WRITER_TAG`.
    fn reopen(path: &Path) -> io::Result<Self> {
        let first = first_record(path, |record| serde_json::from_slice::<Map<String, Value>>(record).ok())?;
        let mut common_fields = first
            .filter(|record| record.get("writer").is_some_and(|writer| writer == WRITER_TAG))
            .ok_or_else(|| {
                io::Error::new(
                    io::ErrorKind::PermissionDenied,
                    "another program or a later release wrote it, so it is only read",
                )
            })?;
        common_fields.retain(|key, _| {
            matches!(key.as_str(), "sessionId" | "cwd" | "writer" | "agentId" | "agentName" | "isSidechain")
        });
        let mut file = File::options().read(true).append(true).open(path)?;
        let mut end = [0];
        file.seek(SeekFrom::End(-1))?;
        file.read_exact(&mut end)?;
        if end != *b"\n" {
            // A crash left the last line unfinished. End that line, so that the next record does not become part of it.
            file.write_all(b"\n")?;
        }
        let mut writer = Self::from_file(file, path.to_owned(), common_fields);
        if writer.common_fields.contains_key("agentId") {
            writer.sidecar = Some(Value::Object(serde_json::from_slice(&fs::read(path.with_extension("meta.json"))?)?));
        }
        Ok(writer)
    }

    fn now(&self) -> String {
        self.time.unwrap_or_else(|| SystemTime::now().into()).to_string()
    }

    /// Appends an `agent_session_ready` record for an open launch in a child's transcript. Readiness only moves
    /// forward, from unrecorded to false to true, so a repeated value, or false after true, writes nothing.
    fn append_readiness_marker(&mut self, call: &ToolCallId, ready: bool) -> Result<(), Error> {
        let has_changed =
            self.open_calls.contains_key(call) && self.recorded_readiness.get(call).copied() < Some(ready);
        if has_changed && self.sidecar.is_some() {
            let payload = json!({"callId": call, "subagentSessionReady": ready});
            self.append(json!({"type": "system", "subtype": "agent_session_ready", "systemPayload": payload}))?;
            self.recorded_readiness.insert(call.clone(), ready);
        }
        Ok(())
    }

    fn append_result(
        &mut self,
        id: &ToolCallId,
        status: &ToolStatus,
        output: &str,
        display: Value,
    ) -> Result<(), Error> {
        let (status, key) = match status {
            ToolStatus::Completed => ("success", "output"),
            ToolStatus::Cancelled => ("cancelled", "error"),
            _ => ("error", "error"),
        };
        self.recorded_readiness.remove(id);
        let response = json!({"id": id, "name": self.open_calls.remove(id), "response": {key: output}});
        let result = json!({"callId": id, "status": status, "resultDisplay": display});
        self.append(json!({"type": "tool_result", "toolCallResult": result, "message": {"role": "user", "parts": [{"functionResponse": response}]}}))
    }

    /// Appends a record, with the common fields, a new `uuid`, the link to the previous record and the time.
    fn append(&mut self, record: Value) -> Result<(), Error> {
        let uuid = uuid::Uuid::new_v4().to_string();
        let mut record = fields(record);
        record.extend(self.common_fields.clone());
        record.extend(fields(json!({"uuid": uuid, "parentUuid": self.last_uuid, "timestamp": self.now()})));
        self.file.write_all(format!("{}\n", Value::Object(record)).as_bytes()).map_err(Error::io(&self.path))?;
        self.last_uuid = Some(uuid);
        Ok(())
    }

    /// Replaces a child's sidecar with one that has the given status. Does nothing for the root.
    fn write_sidecar(&mut self, status: Status) -> Result<(), Error> {
        let now = self.now();
        let Some(sidecar) = &mut self.sidecar else { return Ok(()) };
        sidecar["status"] = json!(status);
        sidecar["lastUpdatedAt"] = now.into();
        let temp_path = self.path.with_extension("meta.draft");
        let path = self.path.with_extension("meta.json");
        fs::write(&temp_path, format!("{sidecar:#}\n"))
            .and_then(|()| fs::rename(&temp_path, &path))
            .map_err(Error::io(&path))
    }
}

fn fields(object: Value) -> Map<String, Value> {
    match object {
        Value::Object(fields) => fields,
        _ => Map::new(),
    }
}
