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
use crate::harness::qwen::{agent_file, children_folder};
use crate::open::first_record;

/// Marks the files that may be appended to, and gives their format's version.
const WRITER_TAG: &str = "offshoot/1";

/// Writes one agent's transcript, and hands out writers for its children.
///
/// Each record is one append, and a sidecar is replaced by rename, so a crash loses at most the record being written.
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
    last_uuid: Option<String>,
    /// Absent for the root.
    sidecar: Option<Value>,
    recorded_readiness: HashMap<ToolCallId, bool>,
    open_calls: HashMap<ToolCallId, String>,
    time: Option<Timestamp>,
}

impl TranscriptWriter {
    /// Starts `<folder>/chats/<session>.jsonl`, which must not exist. Children go to `<folder>/subagents/<session>/`.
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

    /// Goes on with a transcript that this type wrote. The file is not cut: new records follow the last one kept.
    ///
    /// A harness's own transcript is refused, since those are only ever read. [`History::read`] takes any.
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

    /// The transcript.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Stamps the records from here on with this time, in place of the system's clock. New children start from it too.
    pub fn set_time(&mut self, time: Timestamp) {
        self.time = Some(time);
    }

    /// Records a prompt.
    pub fn user(&mut self, text: &str) -> Result<(), Error> {
        self.append(json!({"type": "user", "message": {"role": "user", "parts": [{"text": text}]}}))
    }

    /// Records one response of the model: its text, which may be empty, and its cost. Its calls come next.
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

    /// Records a call's result.
    pub fn result(&mut self, id: impl Into<ToolCallId>, status: ToolStatus, output: &str) -> Result<(), Error> {
        self.append_result(&id.into(), &status, output, Value::Null)
    }

    /// Records a launch. In a child's transcript, `agent_session_ready` false follows at once.
    pub fn launch(&mut self, launch: &LaunchHandle) -> Result<(), Error> {
        self.call(launch.call(), "agent", &launch.arguments())?;
        self.append_readiness_marker(launch.call(), false)?;
        self.readiness(launch)
    }

    /// Records a launch's readiness if it has changed. The root needs no marker, since its child's files show it.
    pub fn readiness(&mut self, launch: &LaunchHandle) -> Result<(), Error> {
        self.append_readiness_marker(launch.call(), launch.is_ready())
    }

    /// Records a launch's result. [`Status::Running`] means that its child goes on in the background.
    pub fn launch_result(&mut self, launch: &LaunchHandle, outcome: Status, text: &str) -> Result<(), Error> {
        self.readiness(launch)?;
        let status = match outcome {
            Status::Running | Status::Waiting | Status::Completed => ToolStatus::Completed,
            Status::Cancelled => ToolStatus::Cancelled,
            _ => ToolStatus::Failed,
        };
        self.append_result(launch.call(), &status, text, launch.display(outcome, text))
    }

    /// Creates the transcript and sidecar of a launch's child. Its id is `<type>-<call id>`, and must be new in the session.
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

    fn start(path: PathBuf, common_fields: Map<String, Value>) -> Result<Self, Error> {
        let create = || {
            fs::create_dir_all(path.parent().unwrap_or(&path))?;
            File::options().append(true).create_new(true).open(&path)
        };
        Ok(Self::from_file(create().map_err(Error::io(&path))?, path, common_fields))
    }

    fn from_file(file: File, path: PathBuf, common_fields: Map<String, Value>) -> Self {
        let (recorded_readiness, open_calls) = Default::default();
        Self { file, path, common_fields, last_uuid: None, sidecar: None, recorded_readiness, open_calls, time: None }
    }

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
        let (mut file, mut end) = (File::options().read(true).append(true).open(path)?, [0]);
        file.seek(SeekFrom::End(-1))?;
        file.read_exact(&mut end)?;
        if end != *b"\n" {
            // Or the line that a crash tore would take the next record with it.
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

    fn append(&mut self, record: Value) -> Result<(), Error> {
        let (uuid, mut record) = (uuid::Uuid::new_v4().to_string(), fields(record));
        record.extend(self.common_fields.clone());
        record.extend(fields(json!({"uuid": uuid, "parentUuid": self.last_uuid, "timestamp": self.now()})));
        self.file.write_all(format!("{}\n", Value::Object(record)).as_bytes()).map_err(Error::io(&self.path))?;
        self.last_uuid = Some(uuid);
        Ok(())
    }

    fn write_sidecar(&mut self, status: Status) -> Result<(), Error> {
        let now = self.now();
        let Some(sidecar) = &mut self.sidecar else { return Ok(()) };
        (sidecar["status"], sidecar["lastUpdatedAt"]) = (json!(status), now.into());
        let (temp_path, path) = (self.path.with_extension("meta.draft"), self.path.with_extension("meta.json"));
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
