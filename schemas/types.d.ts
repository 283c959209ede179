// Generated from the JSON Schemas by schemas/generate. Do not edit.
//
// Later releases add fields, values and variants. Ignore fields that you do not know. A string enum takes any string.
// In a tagged union the "unknown" variant stands for every tag that is not listed, so handle it in a `default` branch.

/**
 * How much a fact is trusted when another fact disagrees with it. The higher rank wins.
 */
export type Rank = "weak" | "normal" | "strong" | "unknown" | (string & {});
/**
 * The kind of source that a fact about an agent comes from. If two facts of equal rank disagree, the source that is
 * listed later here wins.
 */
export type Source =
  "process" | "hook" | "stream" | "acp" | "parent" | "sidecar" | "transcript" | "unknown" | (string & {});
/**
 * One item of an agent's conversation.
 */
export type Block =
  | UserBlock
  | AssistantBlock
  | ThoughtBlock
  | ToolBlock
  | PlanBlock
  | PermissionBlock
  | QuestionBlock
  | NoticeBlock
  | ErrorBlock
  | UnknownBlock;
/**
 * A prompt.
 */
export type UserBlock = Text & {
  /**
   * When the block started.
   */
  at?: number | null;
  /**
   * Whether the block was copied from another conversation: the parent's, or the one from which this session was
   * forked. Such a block adds no tokens, files or children.
   */
  inherited?: boolean;
  kind: "user";
  /**
   * Whether the block is on an abandoned branch: it happened, but the conversation later continued from an earlier
   * point.
   */
  rewound?: boolean;
};
/**
 * The kinds of attachment.
 */
export type AttachmentKind = "image" | "audio" | "link" | "resource" | "unknown" | (string & {});
/**
 * A reply.
 */
export type AssistantBlock = Text & {
  /**
   * When the block started.
   */
  at?: number | null;
  /**
   * Whether the block was copied from another conversation: the parent's, or the one from which this session was
   * forked. Such a block adds no tokens, files or children.
   */
  inherited?: boolean;
  kind: "assistant";
  /**
   * Whether the block is on an abandoned branch: it happened, but the conversation later continued from an earlier
   * point.
   */
  rewound?: boolean;
};
/**
 * The agent's reasoning.
 */
export type ThoughtBlock = Text & {
  /**
   * When the block started.
   */
  at?: number | null;
  /**
   * Whether the block was copied from another conversation: the parent's, or the one from which this session was
   * forked. Such a block adds no tokens, files or children.
   */
  inherited?: boolean;
  kind: "thought";
  /**
   * Whether the block is on an abandoned branch: it happened, but the conversation later continued from an earlier
   * point.
   */
  rewound?: boolean;
};
/**
 * A tool call, which may launch children.
 */
export type ToolBlock = Tool & {
  /**
   * When the block started.
   */
  at?: number | null;
  /**
   * Whether the block was copied from another conversation: the parent's, or the one from which this session was
   * forked. Such a block adds no tokens, files or children.
   */
  inherited?: boolean;
  kind: "tool";
  /**
   * Whether the block is on an abandoned branch: it happened, but the conversation later continued from an earlier
   * point.
   */
  rewound?: boolean;
};
/**
 * Why a child cannot be opened.
 */
export type DisabledReason = "creating" | "failed" | "cancelled" | "lost" | "unknown" | (string & {});
/**
 * The status of an agent's latest turn. No status is final, because a finished agent can be resumed.
 */
export type Status = "running" | "waiting" | "completed" | "failed" | "cancelled" | "lost" | "unknown" | (string & {});
/**
 * The main part of a tool call's input. The preview is kept when the raw input is dropped. It is not redacted, so it
 * can contain a whole command or a whole file.
 */
export type Preview = CommandPreview | PathPreview | DiffPreview | UnknownPreview;
/**
 * What a change does to a file.
 */
export type DiffOperation = "add" | "modify" | "delete" | "move" | "copy" | "unknown" | (string & {});
/**
 * The kinds of value that a question can ask for.
 */
export type QuestionKind =
  "text" | "number" | "integer" | "boolean" | "choice" | "multipleChoice" | "unknown" | (string & {});
/**
 * The status of a tool call.
 */
export type ToolStatus = "pending" | "in_progress" | "completed" | "failed" | "cancelled" | (string & {});
/**
 * The agent's list of steps.
 */
export type PlanBlock = Plan & {
  /**
   * When the block started.
   */
  at?: number | null;
  /**
   * Whether the block was copied from another conversation: the parent's, or the one from which this session was
   * forked. Such a block adds no tokens, files or children.
   */
  inherited?: boolean;
  kind: "plan";
  /**
   * Whether the block is on an abandoned branch: it happened, but the conversation later continued from an earlier
   * point.
   */
  rewound?: boolean;
};
/**
 * A request for the user's permission to run a tool call.
 */
export type PermissionBlock = Permission & {
  /**
   * When the block started.
   */
  at?: number | null;
  /**
   * Whether the block was copied from another conversation: the parent's, or the one from which this session was
   * forked. Such a block adds no tokens, files or children.
   */
  inherited?: boolean;
  kind: "permission";
  /**
   * Whether the block is on an abandoned branch: it happened, but the conversation later continued from an earlier
   * point.
   */
  rewound?: boolean;
};
/**
 * A question to the user that arrived as a request of its own. A call of a question tool has `questions` instead.
 */
export type QuestionBlock = Question & {
  /**
   * When the block started.
   */
  at?: number | null;
  /**
   * Whether the block was copied from another conversation: the parent's, or the one from which this session was
   * forked. Such a block adds no tokens, files or children.
   */
  inherited?: boolean;
  kind: "question";
  /**
   * Whether the block is on an abandoned branch: it happened, but the conversation later continued from an earlier
   * point.
   */
  rewound?: boolean;
};
/**
 * A message from the harness.
 */
export type NoticeBlock = Notice & {
  /**
   * When the block started.
   */
  at?: number | null;
  /**
   * Whether the block was copied from another conversation: the parent's, or the one from which this session was
   * forked. Such a block adds no tokens, files or children.
   */
  inherited?: boolean;
  kind: "notice";
  /**
   * Whether the block is on an abandoned branch: it happened, but the conversation later continued from an earlier
   * point.
   */
  rewound?: boolean;
};
/**
 * An error that the harness reports.
 */
export type ErrorBlock = Notice & {
  /**
   * When the block started.
   */
  at?: number | null;
  /**
   * Whether the block was copied from another conversation: the parent's, or the one from which this session was
   * forked. Such a block adds no tokens, files or children.
   */
  inherited?: boolean;
  kind: "error";
  /**
   * Whether the block is on an abandoned branch: it happened, but the conversation later continued from an earlier
   * point.
   */
  rewound?: boolean;
};
/**
 * The kind of an agent, which says why the agent was started.
 */
export type AgentKind = "root" | "subagent" | "teammate" | "housekeeping" | "unknown" | (string & {});
/**
 * Whether a token count or a cost is exact, a lower bound or unknown.
 */
export type Certainty = "exact" | "lowerBound" | "unknown" | (string & {});
/**
 * Describes the agent.
 */
export type AgentEvent = AgentInfo & {
  /**
   * Whether the event is from before a checkpoint, so that an earlier read has already counted it. The event still
   * builds the tree, but its tokens and modified files are not counted again.
   */
  accounted?: boolean;
  /**
   * The id or an alias of the agent that the event is about. `root` always refers to the root agent.
   */
  agent: string;
  /**
   * When the event happened, if the source gives a time.
   */
  at?: number | null;
  /**
   * Whether the event comes from a copy of history, so that its time is not a time at which this agent worked. This
   * holds for a record that a fork inherited, and for a replayed message that has only the time of the replay.
   */
  copied?: boolean;
  /**
   * How much the event is trusted when another event disagrees with it.
   */
  rank?: Rank & string;
  /**
   * The kind of source that the event comes from.
   */
  source: Source;
  type: "agent";
};
/**
 * A field that a patch leaves out because it has not changed. In JSON, this is the field's key.
 */
export type KeptField =
  | "report"
  | "modes"
  | "description"
  | "evidence"
  | "pendingPermissions"
  | "pendingQuestions"
  | "launch"
  | "preview"
  | "attachments"
  | "output"
  | "rawInput"
  | "rawOutput"
  | "unknown"
  | (string & {});
/**
 * The kind of input that an agent waits for.
 */
export type InputKind = "permission" | "question" | "unknown" | (string & {});
/**
 * The state of a whole session. The root's [`Status`] is not enough for this, because children can work or ask for
 * input after the root's turn has ended.
 *
 * The first variant that fits decides. Housekeeping agents and idle teammates do not count as working.
 */
export type SessionState =
  "needsInput" | "working" | "idle" | "done" | "failed" | "cancelled" | "lost" | "unknown" | (string & {});
/**
 * The kinds of [`AttentionEvent`].
 */
export type AttentionKind = "needsInput" | "done" | "failed" | "unknown" | (string & {});
/**
 * The kind of problem that a diagnostic describes.
 */
export type DiagnosticKind = "limit" | "missing" | "damaged" | "orphaned" | "newer" | "unknown" | (string & {});
/**
 * States what all of the agent's own requests from this source have cost so far. It replaces an earlier statement,
 * and is used in place of the sum of the requests' costs.
 */
export type CostEvent = Cost & {
  /**
   * Whether the event is from before a checkpoint, so that an earlier read has already counted it. The event still
   * builds the tree, but its tokens and modified files are not counted again.
   */
  accounted?: boolean;
  /**
   * The id or an alias of the agent that the event is about. `root` always refers to the root agent.
   */
  agent: string;
  /**
   * When the event happened, if the source gives a time.
   */
  at?: number | null;
  /**
   * Whether the event comes from a copy of history, so that its time is not a time at which this agent worked. This
   * holds for a record that a fork inherited, and for a replayed message that has only the time of the replay.
   */
  copied?: boolean;
  /**
   * How much the event is trusted when another event disagrees with it.
   */
  rank?: Rank & string;
  /**
   * The kind of source that the event comes from.
   */
  source: Source;
  type: "cost";
};
/**
 * Describes a problem with the input, such as a line that could not be parsed.
 */
export type DiagnosticEvent = Diagnostic & {
  /**
   * Whether the event is from before a checkpoint, so that an earlier read has already counted it. The event still
   * builds the tree, but its tokens and modified files are not counted again.
   */
  accounted?: boolean;
  /**
   * The id or an alias of the agent that the event is about. `root` always refers to the root agent.
   */
  agent: string;
  /**
   * When the event happened, if the source gives a time.
   */
  at?: number | null;
  /**
   * Whether the event comes from a copy of history, so that its time is not a time at which this agent worked. This
   * holds for a record that a fork inherited, and for a replayed message that has only the time of the replay.
   */
  copied?: boolean;
  /**
   * How much the event is trusted when another event disagrees with it.
   */
  rank?: Rank & string;
  /**
   * The kind of source that the event comes from.
   */
  source: Source;
  type: "diagnostic";
};
/**
 * The state of an application's hooks in one harness's settings.
 */
export type HookState =
  "notInstalled" | "installed" | "outdated" | "untrusted" | "disabled" | "unknown" | (string & {});
/**
 * One fact about one agent.
 *
 * ```
 * use offshoot_sdk::event::{Event, Link, TextUpdate};
 * use offshoot_sdk::{AgentId, Reducer};
 *
 * let mut reducer = Reducer::new();
 * reducer.apply(Event::new("scout", Link::new(AgentId::root())));
 * reducer.apply(Event::new("scout", TextUpdate::assistant("Found it.")));
 * assert_eq!(reducer.session().agents[1].blocks()[0].text(), Some("Found it."));
 * ```
 */
export type Event =
  | SessionEvent
  | AgentEvent
  | LinkEvent
  | AliasEvent
  | ReadyEvent
  | TurnStartedEvent
  | StatusEvent
  | ActivityEvent
  | ProcessEvent
  | TextEvent
  | ToolEvent
  | PlanEvent
  | PermissionEvent
  | QuestionEvent
  | StateEvent
  | TurnEvent
  | ReplayStartedEvent
  | ResumedEvent
  | ReportEvent
  | RewindEvent
  | UsageEvent
  | UsageGapEvent
  | FileModifiedEvent
  | TeamEvent
  | MemberEvent
  | TaskEvent
  | MessageEvent
  | DiagnosticEvent
  | ResetEvent
  | StatedUsageEvent
  | MarkEvent
  | RewindToMarkEvent
  | ErasedEvent
  | CostEvent
  | WakeEvent
  | UnknownEvent;
/**
 * Describes the session. The session's id also becomes the root agent's id.
 */
export type SessionEvent = SessionInfo & {
  /**
   * Whether the event is from before a checkpoint, so that an earlier read has already counted it. The event still
   * builds the tree, but its tokens and modified files are not counted again.
   */
  accounted?: boolean;
  /**
   * The id or an alias of the agent that the event is about. `root` always refers to the root agent.
   */
  agent: string;
  /**
   * When the event happened, if the source gives a time.
   */
  at?: number | null;
  /**
   * Whether the event comes from a copy of history, so that its time is not a time at which this agent worked. This
   * holds for a record that a fork inherited, and for a replayed message that has only the time of the replay.
   */
  copied?: boolean;
  /**
   * How much the event is trusted when another event disagrees with it.
   */
  rank?: Rank & string;
  /**
   * The kind of source that the event comes from.
   */
  source: Source;
  type: "session";
};
/**
 * Names the agent's parent, and the tool call that launched the agent.
 */
export type LinkEvent = Link & {
  /**
   * Whether the event is from before a checkpoint, so that an earlier read has already counted it. The event still
   * builds the tree, but its tokens and modified files are not counted again.
   */
  accounted?: boolean;
  /**
   * The id or an alias of the agent that the event is about. `root` always refers to the root agent.
   */
  agent: string;
  /**
   * When the event happened, if the source gives a time.
   */
  at?: number | null;
  /**
   * Whether the event comes from a copy of history, so that its time is not a time at which this agent worked. This
   * holds for a record that a fork inherited, and for a replayed message that has only the time of the replay.
   */
  copied?: boolean;
  /**
   * How much the event is trusted when another event disagrees with it.
   */
  rank?: Rank & string;
  /**
   * The kind of source that the event comes from.
   */
  source: Source;
  type: "link";
};
/**
 * Reports the status of the agent's turn.
 *
 * A `cancelled` from a hook, a stream, ACP or the agent's own transcript also cancels the agent's open tool calls,
 * except those that a better source has described. Files are better than streams and ACP, which are better than
 * hooks. A `cancelled` from any other source, such as the parent's transcript, cancels no call.
 */
export type StatusEvent = StatusReport & {
  /**
   * Whether the event is from before a checkpoint, so that an earlier read has already counted it. The event still
   * builds the tree, but its tokens and modified files are not counted again.
   */
  accounted?: boolean;
  /**
   * The id or an alias of the agent that the event is about. `root` always refers to the root agent.
   */
  agent: string;
  /**
   * When the event happened, if the source gives a time.
   */
  at?: number | null;
  /**
   * Whether the event comes from a copy of history, so that its time is not a time at which this agent worked. This
   * holds for a record that a fork inherited, and for a replayed message that has only the time of the replay.
   */
  copied?: boolean;
  /**
   * How much the event is trusted when another event disagrees with it.
   */
  rank?: Rank & string;
  /**
   * The kind of source that the event comes from.
   */
  source: Source;
  type: "status";
};
/**
 * States whether the process that runs this agent and its descendants is alive.
 */
export type ProcessEvent = ProcessInfo & {
  /**
   * Whether the event is from before a checkpoint, so that an earlier read has already counted it. The event still
   * builds the tree, but its tokens and modified files are not counted again.
   */
  accounted?: boolean;
  /**
   * The id or an alias of the agent that the event is about. `root` always refers to the root agent.
   */
  agent: string;
  /**
   * When the event happened, if the source gives a time.
   */
  at?: number | null;
  /**
   * Whether the event comes from a copy of history, so that its time is not a time at which this agent worked. This
   * holds for a record that a fork inherited, and for a replayed message that has only the time of the replay.
   */
  copied?: boolean;
  /**
   * How much the event is trusted when another event disagrees with it.
   */
  rank?: Rank & string;
  /**
   * The kind of source that the event comes from.
   */
  source: Source;
  type: "process";
};
/**
 * Adds a prompt, reply, thought, notice or error, or a chunk of one.
 *
 * A reply or a thought from ACP with a weak rank may be another agent's. It is shown only while the agent has no
 * transcript.
 */
export type TextEvent = TextUpdate & {
  /**
   * Whether the event is from before a checkpoint, so that an earlier read has already counted it. The event still
   * builds the tree, but its tokens and modified files are not counted again.
   */
  accounted?: boolean;
  /**
   * The id or an alias of the agent that the event is about. `root` always refers to the root agent.
   */
  agent: string;
  /**
   * When the event happened, if the source gives a time.
   */
  at?: number | null;
  /**
   * Whether the event comes from a copy of history, so that its time is not a time at which this agent worked. This
   * holds for a record that a fork inherited, and for a replayed message that has only the time of the replay.
   */
  copied?: boolean;
  /**
   * How much the event is trusted when another event disagrees with it.
   */
  rank?: Rank & string;
  /**
   * The kind of source that the event comes from.
   */
  source: Source;
  type: "text";
};
/**
 * The author or purpose of a text block.
 */
export type Role = "user" | "assistant" | "thought" | "notice" | "error" | "unknown" | (string & {});
/**
 * Creates or updates a tool call.
 */
export type ToolEvent = ToolUpdate & {
  /**
   * Whether the event is from before a checkpoint, so that an earlier read has already counted it. The event still
   * builds the tree, but its tokens and modified files are not counted again.
   */
  accounted?: boolean;
  /**
   * The id or an alias of the agent that the event is about. `root` always refers to the root agent.
   */
  agent: string;
  /**
   * When the event happened, if the source gives a time.
   */
  at?: number | null;
  /**
   * Whether the event comes from a copy of history, so that its time is not a time at which this agent worked. This
   * holds for a record that a fork inherited, and for a replayed message that has only the time of the replay.
   */
  copied?: boolean;
  /**
   * How much the event is trusted when another event disagrees with it.
   */
  rank?: Rank & string;
  /**
   * The kind of source that the event comes from.
   */
  source: Source;
  type: "tool";
};
/**
 * Replaces the plan of the current turn.
 */
export type PlanEvent = Plan & {
  /**
   * Whether the event is from before a checkpoint, so that an earlier read has already counted it. The event still
   * builds the tree, but its tokens and modified files are not counted again.
   */
  accounted?: boolean;
  /**
   * The id or an alias of the agent that the event is about. `root` always refers to the root agent.
   */
  agent: string;
  /**
   * When the event happened, if the source gives a time.
   */
  at?: number | null;
  /**
   * Whether the event comes from a copy of history, so that its time is not a time at which this agent worked. This
   * holds for a record that a fork inherited, and for a replayed message that has only the time of the replay.
   */
  copied?: boolean;
  /**
   * How much the event is trusted when another event disagrees with it.
   */
  rank?: Rank & string;
  /**
   * The kind of source that the event comes from.
   */
  source: Source;
  type: "plan";
};
/**
 * Adds a permission request, or records the answer to the earlier request that has the same request id.
 *
 * The agent is `waiting` until the request is answered, or its call, turn or process ends. A request whose id is
 * null, as from a hook, is listed in the agent's `pendingPermissions` but gets no block. If it names no call, its
 * title should be the call's title.
 */
export type PermissionEvent = Permission & {
  /**
   * Whether the event is from before a checkpoint, so that an earlier read has already counted it. The event still
   * builds the tree, but its tokens and modified files are not counted again.
   */
  accounted?: boolean;
  /**
   * The id or an alias of the agent that the event is about. `root` always refers to the root agent.
   */
  agent: string;
  /**
   * When the event happened, if the source gives a time.
   */
  at?: number | null;
  /**
   * Whether the event comes from a copy of history, so that its time is not a time at which this agent worked. This
   * holds for a record that a fork inherited, and for a replayed message that has only the time of the replay.
   */
  copied?: boolean;
  /**
   * How much the event is trusted when another event disagrees with it.
   */
  rank?: Rank & string;
  /**
   * The kind of source that the event comes from.
   */
  source: Source;
  type: "permission";
};
/**
 * Adds a question to the user, or records the answer to the earlier question that has the same request id. It
 * makes the agent wait as a permission request does.
 */
export type QuestionEvent = Question & {
  /**
   * Whether the event is from before a checkpoint, so that an earlier read has already counted it. The event still
   * builds the tree, but its tokens and modified files are not counted again.
   */
  accounted?: boolean;
  /**
   * The id or an alias of the agent that the event is about. `root` always refers to the root agent.
   */
  agent: string;
  /**
   * When the event happened, if the source gives a time.
   */
  at?: number | null;
  /**
   * Whether the event comes from a copy of history, so that its time is not a time at which this agent worked. This
   * holds for a record that a fork inherited, and for a replayed message that has only the time of the replay.
   */
  copied?: boolean;
  /**
   * How much the event is trusted when another event disagrees with it.
   */
  rank?: Rank & string;
  /**
   * The kind of source that the event comes from.
   */
  source: Source;
  type: "question";
};
/**
 * Gives the agent's context window, mode or cost.
 */
export type StateEvent = AgentState & {
  /**
   * Whether the event is from before a checkpoint, so that an earlier read has already counted it. The event still
   * builds the tree, but its tokens and modified files are not counted again.
   */
  accounted?: boolean;
  /**
   * The id or an alias of the agent that the event is about. `root` always refers to the root agent.
   */
  agent: string;
  /**
   * When the event happened, if the source gives a time.
   */
  at?: number | null;
  /**
   * Whether the event comes from a copy of history, so that its time is not a time at which this agent worked. This
   * holds for a record that a fork inherited, and for a replayed message that has only the time of the replay.
   */
  copied?: boolean;
  /**
   * How much the event is trusted when another event disagrees with it.
   */
  rank?: Rank & string;
  /**
   * The kind of source that the event comes from.
   */
  source: Source;
  type: "state";
};
/**
 * States one of the agent's turns exactly.
 */
export type TurnEvent = TurnInfo & {
  /**
   * Whether the event is from before a checkpoint, so that an earlier read has already counted it. The event still
   * builds the tree, but its tokens and modified files are not counted again.
   */
  accounted?: boolean;
  /**
   * The id or an alias of the agent that the event is about. `root` always refers to the root agent.
   */
  agent: string;
  /**
   * When the event happened, if the source gives a time.
   */
  at?: number | null;
  /**
   * Whether the event comes from a copy of history, so that its time is not a time at which this agent worked. This
   * holds for a record that a fork inherited, and for a replayed message that has only the time of the replay.
   */
  copied?: boolean;
  /**
   * How much the event is trusted when another event disagrees with it.
   */
  rank?: Rank & string;
  /**
   * The kind of source that the event comes from.
   */
  source: Source;
  type: "turn";
};
/**
 * Gives the token counts of one request to a model.
 */
export type UsageEvent = RequestUsage & {
  /**
   * Whether the event is from before a checkpoint, so that an earlier read has already counted it. The event still
   * builds the tree, but its tokens and modified files are not counted again.
   */
  accounted?: boolean;
  /**
   * The id or an alias of the agent that the event is about. `root` always refers to the root agent.
   */
  agent: string;
  /**
   * When the event happened, if the source gives a time.
   */
  at?: number | null;
  /**
   * Whether the event comes from a copy of history, so that its time is not a time at which this agent worked. This
   * holds for a record that a fork inherited, and for a replayed message that has only the time of the replay.
   */
  copied?: boolean;
  /**
   * How much the event is trusted when another event disagrees with it.
   */
  rank?: Rank & string;
  /**
   * The kind of source that the event comes from.
   */
  source: Source;
  type: "usage";
};
/**
 * Describes a team.
 */
export type TeamEvent = TeamInfo & {
  /**
   * Whether the event is from before a checkpoint, so that an earlier read has already counted it. The event still
   * builds the tree, but its tokens and modified files are not counted again.
   */
  accounted?: boolean;
  /**
   * The id or an alias of the agent that the event is about. `root` always refers to the root agent.
   */
  agent: string;
  /**
   * When the event happened, if the source gives a time.
   */
  at?: number | null;
  /**
   * Whether the event comes from a copy of history, so that its time is not a time at which this agent worked. This
   * holds for a record that a fork inherited, and for a replayed message that has only the time of the replay.
   */
  copied?: boolean;
  /**
   * How much the event is trusted when another event disagrees with it.
   */
  rank?: Rank & string;
  /**
   * The kind of source that the event comes from.
   */
  source: Source;
  type: "team";
};
/**
 * Describes a member of a team.
 */
export type MemberEvent = MemberInfo & {
  /**
   * Whether the event is from before a checkpoint, so that an earlier read has already counted it. The event still
   * builds the tree, but its tokens and modified files are not counted again.
   */
  accounted?: boolean;
  /**
   * The id or an alias of the agent that the event is about. `root` always refers to the root agent.
   */
  agent: string;
  /**
   * When the event happened, if the source gives a time.
   */
  at?: number | null;
  /**
   * Whether the event comes from a copy of history, so that its time is not a time at which this agent worked. This
   * holds for a record that a fork inherited, and for a replayed message that has only the time of the replay.
   */
  copied?: boolean;
  /**
   * How much the event is trusted when another event disagrees with it.
   */
  rank?: Rank & string;
  /**
   * The kind of source that the event comes from.
   */
  source: Source;
  type: "member";
};
/**
 * Adds or replaces a team's task.
 */
export type TaskEvent = TaskInfo & {
  /**
   * Whether the event is from before a checkpoint, so that an earlier read has already counted it. The event still
   * builds the tree, but its tokens and modified files are not counted again.
   */
  accounted?: boolean;
  /**
   * The id or an alias of the agent that the event is about. `root` always refers to the root agent.
   */
  agent: string;
  /**
   * When the event happened, if the source gives a time.
   */
  at?: number | null;
  /**
   * Whether the event comes from a copy of history, so that its time is not a time at which this agent worked. This
   * holds for a record that a fork inherited, and for a replayed message that has only the time of the replay.
   */
  copied?: boolean;
  /**
   * How much the event is trusted when another event disagrees with it.
   */
  rank?: Rank & string;
  /**
   * The kind of source that the event comes from.
   */
  source: Source;
  type: "task";
};
/**
 * Adds a message from one team member to another.
 */
export type MessageEvent = MessageInfo & {
  /**
   * Whether the event is from before a checkpoint, so that an earlier read has already counted it. The event still
   * builds the tree, but its tokens and modified files are not counted again.
   */
  accounted?: boolean;
  /**
   * The id or an alias of the agent that the event is about. `root` always refers to the root agent.
   */
  agent: string;
  /**
   * When the event happened, if the source gives a time.
   */
  at?: number | null;
  /**
   * Whether the event comes from a copy of history, so that its time is not a time at which this agent worked. This
   * holds for a record that a fork inherited, and for a replayed message that has only the time of the replay.
   */
  copied?: boolean;
  /**
   * How much the event is trusted when another event disagrees with it.
   */
  rank?: Rank & string;
  /**
   * The kind of source that the event comes from.
   */
  source: Source;
  type: "message";
};
/**
 * Gives the harness's own total of the session's tokens. The event's agent is ignored.
 */
export type StatedUsageEvent = StatedUsage & {
  /**
   * Whether the event is from before a checkpoint, so that an earlier read has already counted it. The event still
   * builds the tree, but its tokens and modified files are not counted again.
   */
  accounted?: boolean;
  /**
   * The id or an alias of the agent that the event is about. `root` always refers to the root agent.
   */
  agent: string;
  /**
   * When the event happened, if the source gives a time.
   */
  at?: number | null;
  /**
   * Whether the event comes from a copy of history, so that its time is not a time at which this agent worked. This
   * holds for a record that a fork inherited, and for a replayed message that has only the time of the replay.
   */
  copied?: boolean;
  /**
   * How much the event is trusted when another event disagrees with it.
   */
  rank?: Rank & string;
  /**
   * The kind of source that the event comes from.
   */
  source: Source;
  type: "statedUsage";
};
/**
 * A fact from which the reducer derives [`Subtree::wake_pending`](crate::Subtree::wake_pending).
 *
 * A source need not give any. The reducer then expects, for a few seconds, that a background child which ends after
 * its parent's turn will wake that parent.
 */
export type WakeFact =
  | ResultsWakeParentsWakeFact
  | ResultsNeverWakeWakeFact
  | ResultDeliveredWakeFact
  | QueuedWakeFact
  | UnqueuedWakeFact
  | EndInDoubtWakeFact
  | EndConfirmedWakeFact
  | ExitedWakeFact
  | UnknownWakeFact;
/**
 * Shows that the stream is still connected. The session does not change.
 */
export type HeartbeatPatch = Heartbeat & {
  /**
   * The sequence number, which increases with each change. A heartbeat repeats the number of the patch before it.
   */
  seq: number;
  type: "heartbeat";
};
/**
 * The kind of text in which a search found its match.
 */
export type HitKind =
  | "prompt"
  | "reply"
  | "thought"
  | "toolInput"
  | "toolOutput"
  | "report"
  | "plan"
  | "question"
  | "notice"
  | "error"
  | "unknown"
  | (string & {});
/**
 * An event of `/api/events`.
 */
export type HomeEvent = ChangedHomeEvent | HeartbeatHomeEvent | AttentionHomeEvent;
/**
 * The kind of an error response.
 */
export type HostErrorKind =
  | "badRequest"
  | "unauthorized"
  | "forbidden"
  | "notFound"
  | "wrongMethod"
  | "ambiguous"
  | "notReady"
  | "tooLarge"
  | "tooManyStreams"
  | "unreadable"
  | (string & {});
/**
 * One numbered change to a session. Applying the patches that follow a snapshot gives the same session as a later
 * snapshot.
 */
export type Patch =
  | SnapshotPatch
  | AgentPatch
  | BlockPatch
  | TextPatch
  | SessionPatch
  | TeamPatch
  | DiagnosticPatch
  | AgentUpdatePatch
  | AgentProgressPatch
  | OutputPatch
  | ToolUpdatePatch
  | TextUpdatePatch
  | SessionUpdatePatch
  | TeamUpdatePatch
  | HeartbeatPatch
  | UnknownPatch;
/**
 * A model's prices, a list of them, or the name of another model whose prices it has.
 */
export type PriceEntry = ModelPrice | ModelPrice[] | string;

/**
 * Shows that the agent is alive, and has no other effect. Any event from the agent itself that has a time also
 * shows this.
 */
export interface ActivityEvent {
  /**
   * Whether the event is from before a checkpoint, so that an earlier read has already counted it. The event still
   * builds the tree, but its tokens and modified files are not counted again.
   */
  accounted?: boolean;
  /**
   * The id or an alias of the agent that the event is about. `root` always refers to the root agent.
   */
  agent: string;
  /**
   * When the event happened, if the source gives a time.
   */
  at?: number | null;
  /**
   * Whether the event comes from a copy of history, so that its time is not a time at which this agent worked. This
   * holds for a record that a fork inherited, and for a replayed message that has only the time of the replay.
   */
  copied?: boolean;
  /**
   * How much the event is trusted when another event disagrees with it.
   */
  rank?: Rank & string;
  /**
   * The kind of source that the event comes from.
   */
  source: Source;
  type: "activity";
}
/**
 * One agent in a session's tree. Times are milliseconds since the Unix epoch, and are absent if the source gives none.
 */
export interface Agent {
  /**
   * The title of the tool call that the agent is working on.
   */
  activity?: string | null;
  /**
   * The harness's name for the agent's type or role, such as `Explore`.
   */
  agentType?: string | null;
  /**
   * The agent's other ids, such as an ACP session id or its name in a team.
   *
   * Items: The id of an agent within its session. This is the id that the harness uses on disk, if that id is known.
   */
  aliases?: string[];
  /**
   * Whether the parent continues while this agent works.
   */
  background?: boolean;
  /**
   * The localized name of the agent's kind, such as "Subagent".
   */
  badge: string;
  /**
   * The agent's conversation. Absent if the conversation was not requested.
   */
  blocks?: Block[] | null;
  /**
   * How full the agent's context window is.
   */
  contextWindow?: ContextWindow | null;
  /**
   * The agent's working directory.
   */
  cwd?: string | null;
  /**
   * The short description of the task with which the agent was launched.
   */
  description?: string | null;
  /**
   * Whether the agent's conversation can be opened, and the label for the control that opens it. Absent only for the
   * root.
   */
  detail?: Detail | null;
  /**
   * When the agent's latest turn ended.
   */
  endedAt?: number | null;
  /**
   * The source and time of the status. Absent if no source has reported a status, or if the agent became `lost`
   * through inactivity.
   */
  evidence?: Evidence | null;
  /**
   * The sorted paths of the files that the agent's own edits changed. A path inside the agent's working directory is
   * relative to that directory.
   */
  filesModified: string[];
  /**
   * The agent's id, which is unique in the session.
   */
  id: string;
  /**
   * The kind of agent.
   */
  kind: AgentKind;
  /**
   * The time of the agent's latest activity.
   */
  lastActivityAt?: number | null;
  /**
   * The agent's launches that have no child, because the child does not exist yet or was never created.
   */
  launches: ChildlessLaunch[];
  /**
   * The number of the agent's own prompts and replies.
   */
  messageCount: number;
  /**
   * The id of the mode in which the agent works.
   */
  mode?: string | null;
  /**
   * The model that the agent used most recently.
   */
  model?: string | null;
  /**
   * The modes that the agent offers.
   */
  modes?: Mode[];
  /**
   * A teammate's name or a nickname.
   */
  name?: string | null;
  /**
   * The agent's position among its siblings, starting at 0.
   */
  order: number;
  /**
   * The id of the agent's parent. Absent only for the root.
   */
  parentId?: string | null;
  /**
   * The agent's requests for permission that wait for an answer, oldest first.
   */
  pendingPermissions?: Permission[];
  /**
   * The agent's questions that wait for an answer, oldest first.
   */
  pendingQuestions?: Question[];
  /**
   * The agent's final answer. Present only while the status is `completed`.
   */
  report?: string | null;
  /**
   * The cost that the agent itself has stated.
   */
  reportedCost?: ReportedCost | null;
  /**
   * When the agent started.
   */
  startedAt?: number | null;
  /**
   * The status of the agent's own latest turn. Its children may still be working after that turn has ended.
   */
  status: Status;
  /**
   * The localized name of the status.
   */
  statusLabel: string;
  /**
   * Totals over the agent's descendants.
   */
  subtree: Subtree;
  /**
   * The title to display. This is the first of these that is known: the description, a teammate's name, the start of
   * the prompt, the nickname, the type, and the badge.
   */
  title: string;
  /**
   * The number of the agent's own tool calls.
   */
  toolCallCount: number;
  /**
   * The parent's tool call that launched this agent, if there is one.
   */
  toolCallId?: string | null;
  /**
   * The tokens that the agent and all its descendants used.
   */
  totalUsage: Usage;
  /**
   * True if the agent is not active and is known only from what other agents or files say about it. Its own
   * transcript was deleted, or was never available to this source.
   */
  transcriptMissing?: boolean;
  /**
   * The agent's turns, oldest first. History that the agent inherited has none.
   */
  turns?: Turn[];
  /**
   * The tokens that the harness's own total includes, but that are in no transcript, such as those for compaction.
   * Only the root can have this. They are not part of `totalUsage`, which is then a lower bound.
   */
  unrecordedUsage?: Tokens | null;
  /**
   * The tokens that the agent itself used.
   */
  usage: Usage;
  /**
   * How many milliseconds the agent worked in the turns that have ended. The idle time between turns is not
   * included. Absent if no turn has times.
   */
  workedMs?: number | null;
  /**
   * When the turn that is in progress started. Add the time since then to `workedMs` to get the duration so far.
   */
  workingSince?: number | null;
}
/**
 * The content of a prompt, reply or thought.
 */
export interface Text {
  /**
   * The images, links and files in the message.
   */
  attachments?: Attachment[];
  /**
   * Untrusted text, usually Markdown.
   */
  text: string;
}
/**
 * A part of a message, or of a tool's result, that is not plain text. Every field is untrusted.
 */
export interface Attachment {
  /**
   * Binary content in base64. In a session, large content has a `dataId` instead.
   */
  data?: string | null;
  /**
   * The id with which to fetch large binary content. It is the same wherever the same content appears.
   */
  dataId?: string | null;
  /**
   * A description of the content.
   */
  description?: string | null;
  /**
   * The kind of attachment.
   */
  kind: AttachmentKind;
  /**
   * The media type, such as `image/png`.
   */
  mimeType?: string | null;
  /**
   * A name to display, such as a file's name.
   */
  name?: string | null;
  /**
   * How many bytes were cut from the end of `text`. Absent if it is whole.
   */
  omittedBytes?: number | null;
  /**
   * The words that stand for the attachment in the block's text or output, such as `[image]`. A frontend that draws
   * the attachment can draw it in their place.
   */
  placeholder?: string | null;
  /**
   * The size of the content in bytes.
   */
  size?: number | null;
  /**
   * The content of an embedded text file.
   */
  text?: string | null;
  /**
   * Where the content is or came from. Offshoot never opens it.
   */
  uri?: string | null;
}
/**
 * A tool call, with all its updates merged.
 */
export interface Tool {
  /**
   * Whether to show the call as running. True while the call has no result, and its agent is alive and still in the
   * turn that made the call.
   */
  active?: boolean;
  /**
   * The images, links and files in the call's result.
   */
  attachments?: Attachment[];
  /**
   * The ids of the agents that the call launched.
   *
   * Items: The id of an agent within its session. This is the id that the harness uses on disk, if that id is known.
   */
  childIds?: string[];
  /**
   * Whether the call's child can be opened, and the label for the control that opens it. Present on every launch.
   */
  detail?: Detail | null;
  /**
   * When the call's result arrived.
   */
  endedAt?: number | null;
  /**
   * The parameters of the child, if the call launches one.
   */
  launch?: Launch | null;
  /**
   * The files that the call reads or changes.
   */
  locations?: Location[];
  /**
   * The name of the tool, such as `Bash`.
   */
  name?: string | null;
  /**
   * The status of the work that the call started, according to the call's result. This can differ from `status`: a
   * call can complete although its child failed.
   */
  outcome?: Status | null;
  /**
   * The call's output as untrusted text.
   */
  output?: string | null;
  /**
   * The size in bytes of an output that is long enough to be cut. If `output` is shorter than this, it was cut. The
   * size is exact once the call has ended, and a lower bound until then.
   */
  outputBytes?: number | null;
  /**
   * The main part of the input, such as a command, a path or a diff.
   */
  preview?: Preview | null;
  /**
   * What the call asks the user, if the tool is a question tool. The agent waits until such a call has ended.
   */
  questions?: QuestionField[];
  /**
   * The call's input as the harness sent it.
   */
  rawInput?: unknown;
  /**
   * The call's output as the harness sent it.
   */
  rawOutput?: unknown;
  /**
   * The last status that was reported.
   */
  status: ToolStatus;
  /**
   * Whether the call's child can be opened yet. Absent if the call is not a launch, or if the source does not give
   * the flag.
   */
  subagentSessionReady?: boolean | null;
  /**
   * The terminal in which the call's command runs. What it prints is in `output`.
   */
  terminal?: Terminal | null;
  /**
   * A one-line description of what the call does.
   */
  title?: string | null;
  /**
   * The id of the call, which is unique within its agent.
   */
  toolCallId: string;
  /**
   * The tool's category in ACP: `read`, `edit`, `execute`, `search`, `fetch` and so on.
   */
  toolKind?: string | null;
}
/**
 * The state of any control, such as a button or a link, that opens a child agent's conversation.
 *
 * The state applies only to opening the child. A disabled control must never block a permission request, or the
 * display of the child's output inside its parent's conversation.
 */
export interface Detail {
  /**
   * Whether the control is enabled.
   */
  enabled: boolean;
  /**
   * The localized text or tooltip of the control.
   */
  label: string;
  /**
   * Why the control is disabled. Absent if it is enabled.
   */
  reason?: DisabledReason | null;
}
/**
 * The parameters of a launch, which is a tool call that starts a child agent.
 */
export interface Launch {
  /**
   * The child's type or role.
   */
  agentType?: string | null;
  /**
   * Whether the call returns while its child continues to work. Once this is true, later updates cannot make it
   * false.
   */
  background?: boolean;
  /**
   * A short description of the child's task.
   */
  description?: string | null;
  /**
   * The prompt that is given to the child.
   */
  prompt?: string | null;
  /**
   * The id of the step in the agent's plan that the child works on, if the call names one.
   */
  stepId?: string | null;
}
/**
 * A place in a file that a tool call reads or changes.
 */
export interface Location {
  /**
   * The number of the line.
   */
  line?: number | null;
  /**
   * The path as the agent gave it.
   */
  path: string;
}
/**
 * The call runs a command.
 */
export interface CommandPreview {
  /**
   * The command line or script.
   */
  command: string;
  type: "command";
}
/**
 * The call works on one file or directory.
 */
export interface PathPreview {
  /**
   * The path as the agent gave it.
   */
  path: string;
  type: "path";
}
/**
 * The call changes files.
 */
export interface DiffPreview {
  /**
   * One entry for each change.
   */
  diffs: Diff[];
  type: "diff";
}
/**
 * A change to one file, as old and new text or as a patch.
 */
export interface Diff {
  /**
   * The number of added lines, counted before anything was cut. Absent if it is unknown or has not been counted.
   */
  addedLines?: number | null;
  /**
   * The changed lines with their context, as the hunks of a unified diff. They come from the call's result, with
   * line numbers, or from comparing the old and the new text, with a bare `@@` before each. Empty if nothing
   * changes, or if the call's first diff has the hunks for all its changes to this file.
   */
  hunks?: string | null;
  /**
   * The text that replaces the old text.
   */
  newText?: string | null;
  /**
   * The path from which the file is moved or copied.
   */
  oldPath?: string | null;
  /**
   * The text that is replaced. Absent for a new file.
   */
  oldText?: string | null;
  /**
   * How many bytes were cut from the form of the change to show: `hunks`, or else `patch`, or else the two texts.
   * Absent if that form is whole.
   */
  omittedBytes?: number | null;
  /**
   * What the change does. Absent if the source does not say.
   */
  operation?: DiffOperation | null;
  /**
   * The change as a unified diff, if the harness gives one.
   */
  patch?: string | null;
  /**
   * The path of the file. For a move or a copy, this is the new path.
   */
  path: string;
  /**
   * The number of removed lines. It is present whenever `addedLines` is.
   */
  removedLines?: number | null;
  /**
   * Whether every occurrence of the old text is replaced, and not only one.
   */
  replacesAll?: boolean;
}
/**
 * A type of preview that a later release added.
 */
export interface UnknownPreview {
  type: "unknown";
}
/**
 * One thing that a question asks for.
 */
export interface QuestionField {
  /**
   * What the user answered, if the source says: a string, a number, a boolean or a list of strings.
   */
  answer?: unknown;
  /**
   * The value to start with.
   */
  default?: unknown;
  /**
   * The key of this field's value in the answer.
   */
  id: string;
  /**
   * The kind of value that is asked for.
   */
  kind: QuestionKind;
  /**
   * The values to choose from. Empty unless the kind is `choice` or `multipleChoice`.
   */
  options: QuestionOption[];
  /**
   * Whether an answer must have this field.
   */
  required?: boolean;
  /**
   * The question in full.
   */
  text?: string | null;
  /**
   * A short heading.
   */
  title?: string | null;
}
/**
 * A value that the user can choose.
 */
export interface QuestionOption {
  /**
   * What choosing this option means.
   */
  description?: string | null;
  /**
   * The text to show.
   */
  label: string;
  /**
   * The value to send in the answer.
   */
  value: string;
}
/**
 * The terminal of a call that runs a command.
 */
export interface Terminal {
  /**
   * The command's exit code, once it has exited.
   */
  exitCode?: number | null;
  /**
   * The terminal's id in ACP.
   */
  id: string;
  /**
   * The signal that ended the command.
   */
  signal?: string | null;
}
/**
 * An agent's list of steps.
 */
export interface Plan {
  /**
   * The steps, in order.
   */
  entries: PlanEntry[];
  /**
   * The plan as Markdown, if the agent gave it in that form.
   */
  markdown?: string | null;
}
/**
 * One step of a plan.
 */
export interface PlanEntry {
  /**
   * The description of the step.
   */
  content: string;
  /**
   * The id by which a launch can name the step.
   */
  id?: string | null;
  /**
   * Who the step is assigned to. This may be the name or the id of one of the agent's children.
   */
  owner?: string | null;
  /**
   * The step's status: `pending`, `in_progress`, `completed`, or any other value that the agent sent.
   */
  status: string;
  /**
   * The agent's launches that name this step.
   *
   * Items: The id of a tool call within one agent. Two agents may use the same id for different calls.
   */
  toolCallIds?: string[];
}
/**
 * A request for the user's permission, with everything that a frontend needs to answer it.
 */
export interface Permission {
  /**
   * The agent that asks for permission.
   */
  agentId: string;
  /**
   * A longer explanation, or the command that needs permission.
   */
  description?: string | null;
  /**
   * Questions to answer together with the request, which is how Qwen Code asks them. Send the answers beside
   * `outcome`, as `answers`: an object with a string for each field's id.
   */
  fields?: QuestionField[];
  /**
   * The possible answers.
   */
  options: PermissionOption[];
  /**
   * Whether the request still waits for an answer.
   */
  pending: boolean;
  /**
   * The JSON-RPC id to use in the response. The id is a number or a string, exactly as it was sent. It is null
   * if the request is known only from a hook, so that the user must answer it in the harness.
   */
  requestId: unknown;
  /**
   * The id of the chosen option, if the source contains the answer.
   */
  selectedOptionId?: string | null;
  /**
   * A one-line description of what needs permission.
   */
  title?: string | null;
  /**
   * The tool call that needs permission.
   */
  toolCallId?: string | null;
}
/**
 * A possible answer to a request for permission.
 */
export interface PermissionOption {
  /**
   * The kind of option: `allow_once`, `allow_always`, `reject_once`, `reject_always`, or any other value that the
   * agent sent.
   */
  kind: string;
  /**
   * The button's text.
   */
  name: string;
  /**
   * The id to send in the response to choose this option.
   */
  optionId: string;
}
/**
 * A question to the user: ACP's `elicitation/create`, or a call of a harness's question tool.
 */
export interface Question {
  /**
   * How the user responded, if the source says: `accept`, `decline`, `cancel`, or any other value that was sent.
   */
  action?: string | null;
  /**
   * The agent that asks.
   */
  agentId: string;
  /**
   * What the user is asked for, in order.
   */
  fields: QuestionField[];
  /**
   * The text to show above the fields.
   */
  message?: string | null;
  /**
   * Whether the question still waits for an answer.
   */
  pending: boolean;
  /**
   * The JSON-RPC id to use in the response, exactly as it was sent. It is null if the question is known only from
   * files or hooks, so that the user must answer it in the harness.
   */
  requestId: unknown;
  /**
   * The tool call that asks.
   */
  toolCallId?: string | null;
  /**
   * An untrusted address that the user is asked to visit, instead of filling in fields.
   */
  url?: string | null;
}
/**
 * The content of a notice or an error.
 */
export interface Notice {
  /**
   * Untrusted plain text.
   */
  text: string;
}
/**
 * A kind of block that a later release added.
 */
export interface UnknownBlock {
  /**
   * When the block started.
   */
  at?: number | null;
  /**
   * Whether the block was copied from another conversation: the parent's, or the one from which this session was
   * forked. Such a block adds no tokens, files or children.
   */
  inherited?: boolean;
  kind: "unknown";
  /**
   * Whether the block is on an abandoned branch: it happened, but the conversation later continued from an earlier
   * point.
   */
  rewound?: boolean;
}
/**
 * How full an agent's context window is. These are not tokens spent: the number falls after a compaction.
 */
export interface ContextWindow {
  /**
   * The number of tokens that the window can hold.
   */
  size: number;
  /**
   * The number of tokens in the window.
   */
  used: number;
}
/**
 * The origin of an agent's status: which source reported it, when, and with what message.
 */
export interface Evidence {
  /**
   * The time of the status, if the source gives one.
   */
  at?: number | null;
  /**
   * The error message, or a description of what the agent waits for.
   */
  message?: string | null;
  /**
   * The source that reported the status.
   */
  source: Source;
}
/**
 * A tool call that launches a child, but has no child in the tree. With this entry, a client can show "Creating…"
 * without loading any blocks.
 */
export interface ChildlessLaunch {
  /**
   * The agent type that the call requested.
   */
  agentType?: string | null;
  /**
   * The description that the call gave.
   */
  description?: string | null;
  /**
   * Whether the launch can be opened and, if not, the reason and the label to show.
   */
  detail: Detail;
  /**
   * The launch's position. Draw the launch before the child that has this `order`, or last if no child has it.
   */
  order: number;
  /**
   * The title to display. This is the first of these that is known: the description, the start of the prompt, the
   * type, and the localized word for a subagent.
   */
  title: string;
  /**
   * The id of the launching tool call.
   */
  toolCallId: string;
}
/**
 * A mode in which an agent can work, such as planning or accepting edits.
 */
export interface Mode {
  /**
   * What the mode does.
   */
  description?: string | null;
  /**
   * The id with which a client selects the mode.
   */
  id: string;
  /**
   * The name to display.
   */
  name: string;
}
/**
 * What an agent says that it has cost so far. A parent's figure may include its children's, so do not add them up.
 */
export interface ReportedCost {
  /**
   * The amount.
   */
  amount: number;
  /**
   * The ISO 4217 code of the currency, such as `USD`.
   */
  currency: string;
}
/**
 * Totals over an agent's descendants. The two counts leave out housekeeping agents.
 */
export interface Subtree {
  /**
   * The number of descendants at any depth.
   */
  agents: number;
  /**
   * The ids of the agents that wait for input from a person, including this agent itself.
   *
   * Items: The id of an agent within its session. This is the id that the harness uses on disk, if that id is known.
   */
  needsInput: string[];
  /**
   * Whether no agent works, but one is about to start a turn by itself, for example with a background child's
   * result. The session is then not done. Only the root can have this.
   */
  wakePending?: boolean;
  /**
   * The number of descendants that are running or waiting.
   */
  working: number;
}
/**
 * The tokens used by a set of requests, with each request counted once. The default is exactly zero.
 */
export interface Usage {
  /**
   * The number of requests that the model answered.
   */
  apiCalls: number;
  /**
   * The counts for each model. Requests that name no model are under the key `unknown`.
   */
  byModel?: {
    [k: string]: Tokens;
  };
  /**
   * Input tokens that were read from a cache.
   */
  cacheRead: number;
  /**
   * Input tokens that were written to a cache.
   */
  cacheWrite: number;
  /**
   * Whether the counts are exact.
   */
  certainty: Certainty;
  /**
   * What the requests cost. Release 0.1 did not write this field.
   */
  cost?: Cost;
  /**
   * Input tokens that were neither read from nor written to a cache.
   */
  input: number;
  /**
   * Output tokens, including reasoning tokens.
   */
  output: number;
}
/**
 * Token counts, with the same meaning for every harness.
 */
export interface Tokens {
  /**
   * The number of requests that the model answered.
   */
  apiCalls: number;
  /**
   * Input tokens that were read from a cache.
   */
  cacheRead: number;
  /**
   * Input tokens that were written to a cache.
   */
  cacheWrite: number;
  /**
   * Input tokens that were neither read from nor written to a cache.
   */
  input: number;
  /**
   * Output tokens, including reasoning tokens.
   */
  output: number;
}
/**
 * What a set of requests cost at list prices, which is not what a subscription bills. The default is exactly zero.
 */
export interface Cost {
  /**
   * Whether the amount is exact. It is a lower bound if some of the usage is missing or has no price. It is unknown
   * if that leaves nothing, and a frontend should then show a dash.
   */
  certainty: Certainty;
  /**
   * The models that have requests without a price, in sorted order.
   */
  unpriced: string[];
  /**
   * The amount in US dollars. It is 0 if nothing could be priced.
   */
  usd: number;
}
/**
 * One period of an agent's work, from a prompt or a wake-up to its outcome.
 */
export interface Turn {
  /**
   * When the turn ended. If its end was never recorded, this is the time of its last activity.
   */
  endedAt?: number | null;
  /**
   * When the turn started. Absent if the source gives no times.
   */
  startedAt?: number | null;
  /**
   * How the turn ended: an outcome, or `lost` if none was recorded. Absent while the turn is in progress.
   */
  status?: Status | null;
}
/**
 * Facts about an agent. An absent field leaves the known value unchanged. If no source gives the type or the
 * description, the value comes from the tool call that launched the agent.
 */
export interface AgentInfo {
  /**
   * The harness's name for the agent's type or role, such as `Explore`.
   */
  agentType?: string | null;
  /**
   * Whether the parent continues while this agent works. The child of a background launch is always in the
   * background. A foreground subagent is cancelled when its parent is cancelled.
   */
  background?: boolean | null;
  /**
   * The agent's working directory.
   */
  cwd?: string | null;
  /**
   * A short description of the agent's task.
   */
  description?: string | null;
  /**
   * The kind of agent. The default for a child is `subagent`.
   */
  kind?: AgentKind | null;
  /**
   * The agent's model. This value is shown until one of the agent's requests names a model.
   */
  model?: string | null;
  /**
   * A teammate's name or a nickname.
   */
  name?: string | null;
  /**
   * The agent's position among the children that the same tool call launched.
   */
  position?: number | null;
  /**
   * Whether the agent's id is a placeholder, used because the real id is not known. Such an agent is merged with any
   * other child of the same launch.
   */
  provisional?: boolean | null;
}
/**
 * Adds an agent, or replaces the fields of a known agent. A known agent keeps its blocks.
 */
export interface AgentPatch {
  /**
   * The agent. Its `blocks` is an empty list if its blocks are sent in later patches, and absent if they are not
   * sent.
   */
  agent: Agent;
  /**
   * The sequence number, which increases with each change. A heartbeat repeats the number of the patch before it.
   */
  seq: number;
  type: "agent";
}
/**
 * Version 2: replaces the few fields of a known agent that change with almost every step of its work.
 */
export interface AgentProgressPatch {
  /**
   * The agent's `activity`. If this is absent, the agent has none.
   */
  activity?: string | null;
  /**
   * The agent.
   */
  agentId: string;
  /**
   * The agent's `lastActivityAt`. If this is absent, the agent has none.
   */
  lastActivityAt?: number | null;
  /**
   * The agent's `messageCount`.
   */
  messageCount: number;
  /**
   * The sequence number, which increases with each change. A heartbeat repeats the number of the patch before it.
   */
  seq: number;
  /**
   * The agent's `toolCallCount`.
   */
  toolCallCount: number;
  /**
   * The agent's `totalUsage`, if it has changed.
   */
  totalUsage?: Usage | null;
  type: "agentProgress";
  /**
   * The agent's `usage`, if it has changed.
   */
  usage?: Usage | null;
}
/**
 * The values of an agent that change while it works. An absent field leaves the known value unchanged.
 */
export interface AgentState {
  /**
   * How full the context window is.
   */
  contextWindow?: ContextWindow | null;
  /**
   * The id of the current mode.
   */
  mode?: string | null;
  /**
   * The modes that the agent offers.
   */
  modes?: Mode[] | null;
  /**
   * The cost so far, as the agent states it.
   */
  reportedCost?: ReportedCost | null;
}
/**
 * Version 2: replaces the fields of a known agent, without repeating its long lists and texts.
 */
export interface AgentUpdatePatch {
  /**
   * The agent. Its `filesModified`, `turns` and `launches` are empty here, and change only by the edits below.
   * Its blocks stay.
   */
  agent: Agent;
  /**
   * The edits to the agent's `filesModified`.
   */
  filesModified?: ListEditOfstring[];
  /**
   * The fields that are left out of `agent` because they keep their values.
   */
  keep?: KeptField[];
  /**
   * The edits to the agent's `launches`.
   */
  launches?: ListEditOfChildlessLaunch[];
  /**
   * The sequence number, which increases with each change. A heartbeat repeats the number of the patch before it.
   */
  seq: number;
  /**
   * The edits to the agent's `turns`.
   */
  turns?: ListEditOfTurn[];
  type: "agentUpdate";
}
/**
 * Replaces `remove` items of a list, from the index `start`, with the items of `insert`.
 *
 * Apply the edits of a patch in order. Each index refers to the list as the earlier edits have left it.
 */
export interface ListEditOfstring {
  /**
   * The items to insert.
   */
  insert: string[];
  /**
   * The number of items to remove.
   */
  remove: number;
  /**
   * The index of the first item to remove, and of the first item to insert.
   */
  start: number;
}
/**
 * Replaces `remove` items of a list, from the index `start`, with the items of `insert`.
 *
 * Apply the edits of a patch in order. Each index refers to the list as the earlier edits have left it.
 */
export interface ListEditOfChildlessLaunch {
  /**
   * The items to insert.
   */
  insert: ChildlessLaunch[];
  /**
   * The number of items to remove.
   */
  remove: number;
  /**
   * The index of the first item to remove, and of the first item to insert.
   */
  start: number;
}
/**
 * Replaces `remove` items of a list, from the index `start`, with the items of `insert`.
 *
 * Apply the edits of a patch in order. Each index refers to the list as the earlier edits have left it.
 */
export interface ListEditOfTurn {
  /**
   * The items to insert.
   */
  insert: Turn[];
  /**
   * The number of items to remove.
   */
  remove: number;
  /**
   * The index of the first item to remove, and of the first item to insert.
   */
  start: number;
}
/**
 * Gives the agent another id. If both ids already belong to agents, the two are merged into one.
 */
export interface AliasEvent {
  /**
   * Whether the event is from before a checkpoint, so that an earlier read has already counted it. The event still
   * builds the tree, but its tokens and modified files are not counted again.
   */
  accounted?: boolean;
  /**
   * The id or an alias of the agent that the event is about. `root` always refers to the root agent.
   */
  agent: string;
  /**
   * The other id.
   */
  alias: string;
  /**
   * When the event happened, if the source gives a time.
   */
  at?: number | null;
  /**
   * Whether the event comes from a copy of history, so that its time is not a time at which this agent worked. This
   * holds for a record that a fork inherited, and for a replayed message that has only the time of the replay.
   */
  copied?: boolean;
  /**
   * How much the event is trusted when another event disagrees with it.
   */
  rank?: Rank & string;
  /**
   * The kind of source that the event comes from.
   */
  source: Source;
  type: "alias";
}
/**
 * The content that an attachment's `dataId` stands for.
 */
export interface AttachmentData {
  /**
   * The content in base64.
   */
  data: string;
  /**
   * The media type, as the agent or the user stated it.
   */
  mimeType?: string | null;
}
/**
 * A session needs input, is done or has failed. Its texts come from the conversation, and are untrusted.
 */
export interface AttentionEvent {
  /**
   * When it was noticed.
   */
  at: number;
  /**
   * The root's answer in a `done` event, or its error in a `failed` event. It is cut after 500 characters.
   */
  message?: string | null;
  /**
   * Who asks, and what for. Present in a `needsInput` event.
   */
  request?: InputRequest | null;
  /**
   * The session's row in a list.
   */
  session: SessionSummary;
  /**
   * The session's id.
   */
  sessionId: string;
  /**
   * The session's state. For a `failed` event it is `failed`, `cancelled` or `lost`.
   */
  state: SessionState;
  /**
   * What to open the session by, in place of its id: `HARNESS:ID`. Present only if another harness has a session
   * with the same id.
   */
  target?: string | null;
  /**
   * What has happened.
   */
  type: AttentionKind;
}
/**
 * Who asks a person for input, and what for. The agent's `pendingPermissions` and `pendingQuestions` have the details.
 */
export interface InputRequest {
  /**
   * The agent that asks.
   */
  agentId: string;
  /**
   * That agent's title. Absent if the root asks.
   */
  agentTitle?: string | null;
  /**
   * What kind of input is needed.
   */
  kind: InputKind;
  /**
   * When the agent began to wait, if its source says.
   */
  since?: number | null;
  /**
   * What needs permission, or the question. It is cut after 500 characters.
   */
  subject?: string | null;
  /**
   * The tool call that the request is about.
   */
  toolCallId?: string | null;
}
/**
 * One row of a list of sessions.
 */
export interface SessionSummary {
  /**
   * The agents that changed the file that the list was asked for. Absent in any other list.
   */
  changes?: FileChange[];
  /**
   * The harness's name.
   */
  harness: string;
  /**
   * The session's id, by which it can be opened.
   */
  id: string;
  /**
   * The path of the root's transcript. A live list omits it for a session that is known only from hooks or a proxy.
   */
  path?: string | null;
  /**
   * The session's working folder.
   */
  project?: string | null;
  /**
   * The state of the whole session, with all its agents.
   */
  state?: SessionState & string;
  /**
   * The root's status.
   */
  status: Status;
  /**
   * The root's status as text in the reader's language.
   */
  statusLabel: string;
  /**
   * How many subagents the session has, how many of them are working, and which agents need input.
   */
  subtree: Subtree;
  /**
   * The title that the harness gave to the session, or else the start of the first prompt.
   */
  title?: string | null;
  /**
   * The tokens that all of the session's agents used.
   */
  totalUsage: Usage;
  /**
   * When the session's conversation last went on. Lists are sorted by this time.
   */
  updatedAt: number;
}
/**
 * One agent that changed one file.
 */
export interface FileChange {
  /**
   * The id of the agent that changed the file.
   */
  agentId: string;
  /**
   * That agent's kind.
   */
  agentKind: AgentKind;
  /**
   * The title of a child, or the localized word for the root.
   */
  agentTitle: string;
  /**
   * The file's path. A path inside the session's working folder is relative to that folder.
   */
  path: string;
}
/**
 * A session needs input, is done or has failed. Only a client that asks with `attention=1` gets these.
 */
export interface AttentionHomeEvent {
  /**
   * What has happened.
   */
  event: AttentionEvent;
  type: "attention";
}
/**
 * What the price of a request depends on, apart from its model, its time and its token counts. The default describes
 * an ordinary request.
 *
 * ```
 * use offshoot_sdk::Tokens;
 * use offshoot_sdk::event::{Billing, RequestUsage};
 *
 * let billing = Billing::new().cache_write_1h(4_000).tier("batch");
 * let usage = RequestUsage::new("r1", Tokens::new(10, 4_000, 0, 50)).model("claude-opus-5-5").billing(billing);
 * ```
 */
export interface Billing {
  /**
   * How many of the tokens that were written to a cache stay there for an hour, and not for five minutes.
   */
  cacheWrite1h?: number;
  /**
   * Whether the request used something else that the provider charges for. Its cost is then a lower bound.
   */
  otherCharges?: boolean;
  /**
   * For a sum, the counts of each of its requests, if they are known. They are used only if they add up to the sum.
   */
  parts?: Tokens[];
  /**
   * Whether the request had to be served in one region, which can cost more.
   */
  regional?: boolean;
  /**
   * The cost that the harness states for the request. It is used in place of any price.
   */
  statedCost?: RequestCost | null;
  /**
   * Whether the counts are a sum over several requests. That is also assumed if `apiCalls` is above 1. A sum does
   * not show which of its requests pay the price of a large one, so its cost can be a lower bound.
   */
  summed?: boolean;
  /**
   * The service tier or speed, such as `batch`, `flex`, `priority` or `fast`. Absent for the standard one.
   */
  tier?: string | null;
  /**
   * How many web searches the provider made for the request.
   */
  webSearches?: number;
}
/**
 * What one request cost.
 */
export interface RequestCost {
  /**
   * Whether the amount is exact or a lower bound. It is unknown if the request has no price.
   */
  certainty: Certainty;
  /**
   * The amount in US dollars. It is 0 if the request has no price.
   */
  usd: number;
}
/**
 * A range of an agent's blocks. Apply the patches with a higher `seq` to keep the page current.
 */
export interface BlockPage {
  /**
   * The agent that the blocks belong to.
   */
  agentId: string;
  /**
   * The blocks, in order.
   */
  blocks: Block[];
  /**
   * The number of the last patch that the page includes.
   */
  seq: number;
  /**
   * The index of the first block.
   */
  start: number;
  /**
   * How many blocks the agent has.
   */
  total: number;
}
/**
 * Replaces the block at `index`, or appends a block if `index` equals the number of blocks.
 */
export interface BlockPatch {
  /**
   * The agent that has the block.
   */
  agentId: string;
  /**
   * The block.
   */
  block: Block;
  /**
   * The index of the block in the agent's `blocks`.
   */
  index: number;
  /**
   * The sequence number, which increases with each change. A heartbeat repeats the number of the patch before it.
   */
  seq: number;
  type: "block";
}
/**
 * The user interface strings of one language. English and Simplified Chinese are built in.
 *
 * ```
 * use offshoot_sdk::Catalog;
 *
 * assert_eq!(Catalog::for_locale("zh_CN.UTF-8").unwrap().get("detail.creating"), "创建中");
 * let german = Catalog::new("de", [("detail.creating", "Wird erstellt…")]);
 * assert_eq!(german.get("detail.creating"), "Wird erstellt…");
 * assert_eq!(german.get("status.failed"), "Failed");
 * ```
 */
export interface Catalog {
  /**
   * The language, as a BCP 47 tag such as `zh-CN`.
   */
  language: string;
  /**
   * The strings by key. `{name}` in a string is a placeholder for a value.
   */
  strings: {
    [k: string]: string;
  };
}
/**
 * The list of sessions or teams may have changed.
 */
export interface ChangedHomeEvent {
  type: "changed";
}
/**
 * What `tree --cursor --json` prints: a session, and a cursor that marks how far it was read.
 */
export interface Checkpoint {
  /**
   * All agents in tree order: the root first, parents before their children, and siblings in launch order. The list
   * is never empty.
   *
   * @minItems 1
   */
  agents: Agent[];
  /**
   * An opaque position. Pass it to `--since` to count only later activity.
   */
  cursor: string;
  /**
   * The root agent's working directory.
   */
  cwd?: string | null;
  /**
   * The problems that were found in the input.
   */
  diagnostics: Diagnostic[];
  /**
   * The files that any agent changed, sorted by path.
   */
  files?: ModifiedFile[];
  /**
   * The name under which the harness is registered, or `acp` for a stream that does not name its harness.
   */
  harness: string;
  /**
   * The harness's id of the session, which is also the root agent's id.
   */
  id: string;
  /**
   * The version of this format, which is always 1. Later releases add fields and values without increasing it.
   */
  schemaVersion: number;
  /**
   * The teams, sorted by name.
   */
  teams: Team[];
  /**
   * The title that the harness gave the session or, if there is none, the start of the first prompt.
   */
  title?: string | null;
}
/**
 * A problem with one part of the input. The rest of the input was still read.
 */
export interface Diagnostic {
  /**
   * How many times the problem occurs in that file.
   */
  count: number;
  /**
   * The file that has the problem.
   */
  file?: string | null;
  /**
   * The kind of problem.
   */
  kind: DiagnosticKind;
  /**
   * The number of the first line that has the problem, starting at 1.
   */
  line?: number | null;
  /**
   * A description of the problem, in English.
   */
  message: string;
}
/**
 * A file that the session changed.
 */
export interface ModifiedFile {
  /**
   * The agents that changed the file, in tree order.
   *
   * Items: The id of an agent within its session. This is the id that the harness uses on disk, if that id is known.
   */
  agentIds: string[];
  /**
   * The file's path. A path inside the session's working directory is relative to that directory.
   */
  path: string;
}
/**
 * A group of named agents that share a task list and send messages to each other.
 */
export interface Team {
  /**
   * False if the team was deleted, or if the session's root agent, which leads it, does not appear to be alive.
   */
  active: boolean;
  /**
   * The team's purpose.
   */
  description?: string | null;
  /**
   * The name of the member who leads the team.
   */
  lead?: string | null;
  /**
   * The members: the lead first, and then the others in the order in which they joined. Members who have left stay
   * in the list.
   */
  members: Member[];
  /**
   * The messages in order of time. A message that several sources recorded is listed once.
   */
  messages: TeamMessage[];
  /**
   * The team's name, which is unique in the session.
   */
  name: string;
  /**
   * The tasks, in the numeric order of their ids.
   */
  tasks: Task[];
}
/**
 * A member of a team.
 */
export interface Member {
  /**
   * The agent that holds the member's conversation.
   */
  agentId?: string | null;
  /**
   * The harness's name for the member's type or role.
   */
  agentType?: string | null;
  /**
   * Where the member runs, such as `in-process` or `tmux`.
   */
  backend?: string | null;
  /**
   * Whether the member has left, which means that it is missing from the team's current member list.
   */
  left?: boolean;
  /**
   * The member's model.
   */
  model?: string | null;
  /**
   * The member's name, which is unique in the team.
   */
  name: string;
  /**
   * The status of the member's agent, if that agent is known.
   */
  status?: Status | null;
}
/**
 * A message from one team member to another.
 */
export interface TeamMessage {
  /**
   * When the message was sent.
   */
  at?: number | null;
  /**
   * The sender's name.
   */
  from: string;
  /**
   * The text of the message.
   */
  text: string;
  /**
   * The recipient's name.
   */
  to: string;
}
/**
 * An entry of a team's task list.
 */
export interface Task {
  /**
   * The ids of the tasks that must be done before this one, including those that are already completed.
   */
  blockedBy: string[];
  /**
   * The full description of the task.
   */
  description?: string | null;
  /**
   * The task's id, which is unique in the team.
   */
  id: string;
  /**
   * The name of the member to whom the task is assigned.
   */
  owner?: string | null;
  /**
   * The task's status: `pending`, `in_progress`, `completed`, or any other value that the harness wrote.
   */
  status: string;
  /**
   * A one-line summary of the task.
   */
  subject: string;
}
/**
 * The tokens of source code.
 */
export interface CodeTokens {
  /**
   * For each piece of code in the request, the length and the kind of each token in turn.
   */
  tokens: number[][];
}
/**
 * Replaces the diagnostics.
 */
export interface DiagnosticPatch {
  /**
   * The complete list of diagnostics.
   */
  diagnostics: Diagnostic[];
  /**
   * The sequence number, which increases with each change. A heartbeat repeats the number of the patch before it.
   */
  seq: number;
  type: "diagnostic";
}
/**
 * A setting of the user's, or a company's policy, that keeps hooks from running.
 */
export interface DisablingSetting {
  /**
   * The file that has the setting.
   */
  file: string;
  /**
   * The setting's name.
   */
  setting: string;
}
/**
 * What `doctor --json` prints.
 */
export interface DoctorReport {
  /**
   * The findings for each harness. Empty if one session was named.
   */
  harnesses: HarnessFindings[];
  /**
   * How many listeners are running, such as `serve` and `watch`. Hooks reach nobody while there is none.
   */
  listeners: number;
  /**
   * The operating system and the processor.
   */
  platform: string;
  /**
   * The day on which the built-in prices were collected.
   */
  pricesDate?: string | null;
  /**
   * Why that file cannot be used.
   */
  pricesError?: string | null;
  /**
   * The user's file of prices, if there is one.
   */
  pricesFile?: string | null;
  /**
   * What could not be read in the session that was named.
   */
  sessionProblems?: ReadProblem[] | null;
  /**
   * Offshoot's release.
   */
  version: string;
}
/**
 * The state of one harness's sessions in a home.
 */
export interface HarnessFindings {
  /**
   * Why some or all sessions could not be listed.
   */
  error?: string | null;
  /**
   * The folders in which sessions are looked for.
   */
  folders: SearchedFolder[];
  /**
   * The harness's name.
   */
  harness: string;
  /**
   * The state of Offshoot's hooks.
   */
  hooks?: HookReport | null;
  /**
   * Why the harness's hook settings could not be read.
   */
  hooksError?: string | null;
  /**
   * What could not be read, with each kind of problem once. Unknown record types have the kind `newer`.
   */
  problems: ReadProblem[];
  /**
   * How many sessions are listed.
   */
  sessions: number;
  /**
   * How many are not listed, because they have no conversation.
   */
  withoutConversation: number;
}
/**
 * A folder in which a harness's sessions are looked for.
 */
export interface SearchedFolder {
  /**
   * Why it, or a folder near its top, cannot be read.
   */
  error?: string | null;
  /**
   * Whether it exists.
   */
  exists: boolean;
  /**
   * The folder.
   */
  path: string;
}
/**
 * The state of one harness's hooks after an operation. For a dry run, the state that would result.
 */
export interface HookReport {
  /**
   * The files that were written or, for a dry run, would be written.
   */
  changed: string[];
  /**
   * The command line that is installed.
   */
  command: string;
  /**
   * A setting that keeps the hooks from running, also when they are installed.
   */
  disabledBy?: DisablingSetting | null;
  /**
   * The hook events that the command is installed for.
   */
  events: string[];
  /**
   * The harness's name.
   */
  harness: string;
  /**
   * The program that the installed hooks run, if it is no longer there. They then fail at every event.
   */
  missingProgram?: string | null;
  /**
   * The settings file that holds the hooks.
   */
  settingsFile: string;
  /**
   * The state of the hooks.
   */
  state: HookState;
  /**
   * The file that marks the hooks as trusted, for a harness that needs one.
   */
  trustFile?: string | null;
}
/**
 * One kind of problem, summed over sessions.
 */
export interface ReadProblem {
  /**
   * How many times the problem occurs.
   */
  count: number;
  /**
   * The name of the first file with the problem in that session.
   */
  fileName?: string | null;
  /**
   * The kind of problem.
   */
  kind: DiagnosticKind;
  /**
   * The first line with the problem in that file.
   */
  line?: number | null;
  /**
   * A description in English. It may name a record's type, and quotes nothing else.
   */
  message: string;
  /**
   * The releases of the harness that wrote the records, for a type that Offshoot does not know.
   */
  releases: string[];
  /**
   * The id of the newest session that has the problem.
   */
  sessionId: string;
  /**
   * In how many sessions.
   */
  sessions: number;
}
/**
 * The end that was in doubt is a true one.
 */
export interface EndConfirmedWakeFact {
  kind: "endConfirmed";
}
/**
 * The turn of the event's agent looks ended at this time, but may go on. For example, some harnesses write a
 * reply's tool calls only when they have ended. An end that another source reports settles the doubt, unless the
 * doubt comes from the harness's process.
 */
export interface EndInDoubtWakeFact {
  kind: "endInDoubt";
  /**
   * How long the turn may take to show that it goes on.
   */
  seconds: number;
}
/**
 * States that the harness has removed a part of the session from its files, as some do for a rewind. A follower
 * then drops what hooks and proxies said about that time. The reducer ignores this event.
 */
export interface ErasedEvent {
  /**
   * Whether the event is from before a checkpoint, so that an earlier read has already counted it. The event still
   * builds the tree, but its tokens and modified files are not counted again.
   */
  accounted?: boolean;
  /**
   * What happened after this time, and up to the time of this event, is gone.
   */
  after: number;
  /**
   * The id or an alias of the agent that the event is about. `root` always refers to the root agent.
   */
  agent: string;
  /**
   * When the event happened, if the source gives a time.
   */
  at?: number | null;
  /**
   * Whether the event comes from a copy of history, so that its time is not a time at which this agent worked. This
   * holds for a record that a fork inherited, and for a replayed message that has only the time of the replay.
   */
  copied?: boolean;
  /**
   * How much the event is trusted when another event disagrees with it.
   */
  rank?: Rank & string;
  /**
   * The kind of source that the event comes from.
   */
  source: Source;
  type: "erased";
}
/**
 * Facts about the session. An absent field leaves the known value unchanged.
 */
export interface SessionInfo {
  /**
   * The harness's name.
   */
  harness?: string | null;
  /**
   * The harness's id of the session. If events of equal rank give different ids, the first id is kept.
   */
  id?: string | null;
  /**
   * The title that the harness gave the session.
   */
  title?: string | null;
}
/**
 * Names an agent's parent, and the tool call that launched the agent.
 *
 * If several links disagree, the one with the highest rank wins, and among those the earliest. For example, a later
 * call that sends the child a follow-up message does not replace the call that launched it.
 */
export interface Link {
  /**
   * The parent's tool call that launched the agent.
   */
  call?: string | null;
  /**
   * The parent's id. Until that agent is known, the child is shown under the root.
   */
  parent: string;
}
/**
 * States that the agent's conversation can be opened. This also sets `subagentSessionReady` on its launch.
 */
export interface ReadyEvent {
  /**
   * Whether the event is from before a checkpoint, so that an earlier read has already counted it. The event still
   * builds the tree, but its tokens and modified files are not counted again.
   */
  accounted?: boolean;
  /**
   * The id or an alias of the agent that the event is about. `root` always refers to the root agent.
   */
  agent: string;
  /**
   * When the event happened, if the source gives a time.
   */
  at?: number | null;
  /**
   * Whether the event comes from a copy of history, so that its time is not a time at which this agent worked. This
   * holds for a record that a fork inherited, and for a replayed message that has only the time of the replay.
   */
  copied?: boolean;
  /**
   * How much the event is trusted when another event disagrees with it.
   */
  rank?: Rank & string;
  /**
   * The kind of source that the event comes from.
   */
  source: Source;
  type: "ready";
}
/**
 * Starts a new turn. The outcomes of earlier turns stop counting, and their unfinished tool calls stop being
 * active.
 */
export interface TurnStartedEvent {
  /**
   * Whether the event is from before a checkpoint, so that an earlier read has already counted it. The event still
   * builds the tree, but its tokens and modified files are not counted again.
   */
  accounted?: boolean;
  /**
   * The id or an alias of the agent that the event is about. `root` always refers to the root agent.
   */
  agent: string;
  /**
   * When the event happened, if the source gives a time.
   */
  at?: number | null;
  /**
   * Whether the event comes from a copy of history, so that its time is not a time at which this agent worked. This
   * holds for a record that a fork inherited, and for a replayed message that has only the time of the replay.
   */
  copied?: boolean;
  /**
   * How much the event is trusted when another event disagrees with it.
   */
  rank?: Rank & string;
  /**
   * The kind of source that the event comes from.
   */
  source: Source;
  type: "turnStarted";
}
/**
 * The status of an agent's turn, as one source reports it.
 *
 * Only the latest report of each source is used. An outcome (`completed`, `failed` or `cancelled`) is out of date if
 * it is older than the start of the latest turn, or older than activity that another source reported. Among the
 * remaining outcomes, the highest rank wins. At equal rank, `cancelled` wins over `failed`, and `failed` wins over
 * `completed`. A clock that jumps does not change the result, as far as the order of the agent's own events shows it.
 *
 * For example, if a hook reports `completed` and the transcript reports `failed` for the same turn, both at normal
 * rank, the agent's status is `failed`.
 */
export interface StatusReport {
  /**
   * The error message, or a description of what the agent waits for.
   */
  message?: string | null;
  /**
   * The reported status.
   */
  status: Status;
}
/**
 * Whether the process that runs an agent is alive. For each `id`, the event that was applied last is used.
 */
export interface ProcessInfo {
  /**
   * While the process is alive, its agents do not become `lost` through inactivity. Once the process has exited,
   * unfinished agents with no activity after this event are `lost`.
   */
  alive: boolean;
  /**
   * Tells apart several processes or connections that serve one session. The agent is alive while any of them is.
   */
  id?: number | null;
  /**
   * When the process started. An unfinished agent whose last activity is earlier ran in another process, so it is
   * `lost`.
   */
  since?: number | null;
}
/**
 * A complete text block, or one streamed chunk of a block.
 */
export interface TextUpdate {
  /**
   * The images, links and files in a prompt, reply or thought. Those of a chunk are added to the block's.
   */
  attachments?: Attachment[];
  /**
   * Whether to append the text to the block that has the same key. With no key, the text is appended to the chunks
   * directly before it.
   */
  chunk?: boolean;
  /**
   * Whether the text was copied from another conversation: the parent's, or the one from which this session was
   * forked.
   */
  inherited?: boolean;
  /**
   * Identifies the block among those with the same agent and role. A later update with the same key replaces the
   * block.
   */
  key?: string | null;
  /**
   * The author or purpose of the text.
   */
  role: Role;
  /**
   * The text. Empty text creates no block, unless there are attachments.
   */
  text: string;
}
/**
 * Creates or updates a tool call. An absent field keeps its value, null clears it, and any other value replaces it
 * completely.
 */
export interface ToolUpdate {
  /**
   * The images, links and files in the result.
   */
  attachments?: Attachment[] | null;
  /**
   * Whether to append `output` and `attachments` to the call's earlier ones instead of replacing them.
   */
  chunk?: boolean;
  /**
   * Whether the call was copied from another conversation: the parent's, or the one from which this session was
   * forked.
   */
  inherited?: boolean;
  /**
   * Marks the call as a launch of a child agent. The value is merged with earlier ones field by field.
   */
  launch?: Launch | null;
  /**
   * Whether the source made the call's id up, so that the transcript has the same call under another id. The reducer
   * then recognizes the call by its place and its kind.
   */
  localId?: boolean;
  /**
   * The files that the call reads or changes.
   */
  locations?: Location[] | null;
  /**
   * The name of the tool, such as `Bash`.
   */
  name?: string | null;
  /**
   * The status of the work that the call started, according to the call's result. This value counts as a status
   * report for each child of the call.
   */
  outcome?: Status | null;
  /**
   * The output as text.
   */
  output?: string | null;
  /**
   * The main part of the input, such as a command, a path or a diff.
   */
  preview?: Preview | null;
  /**
   * What the call asks the user, if the tool is a question tool. Send the fields again to add their answers.
   */
  questions?: QuestionField[] | null;
  /**
   * The input as the harness sent it.
   */
  rawInput?: unknown;
  /**
   * The output as the harness sent it.
   */
  rawOutput?: unknown;
  /**
   * The status of the call. Clearing the status sets it to `pending`.
   */
  status?: ToolStatus | null;
  /**
   * Whether the call's child can be opened. The call's flag only moves forward, from absent to false to true.
   */
  subagentSessionReady?: boolean | null;
  /**
   * The terminal in which the call's command runs.
   */
  terminal?: Terminal | null;
  /**
   * A one-line description of what the call does.
   */
  title?: string | null;
  /**
   * The id of the call, which is unique within the event's agent.
   */
  toolCallId: string;
  /**
   * The tool's category in ACP, such as `read` or `execute`.
   */
  toolKind?: string | null;
}
/**
 * One of an agent's turns, from a source that states turns exactly. Such turns are shown instead of those that the
 * reducer infers from other events.
 */
export interface TurnInfo {
  /**
   * The turn's position, starting at 0. A later event with the same index replaces the turn.
   */
  index: number;
  /**
   * The turn.
   */
  turn: Turn;
}
/**
 * States that a live source starts to send the history of the whole session again, as for ACP's `session/load`.
 * What it repeats is shown once. The replay ends with [`Resumed`](Self::Resumed).
 */
export interface ReplayStartedEvent {
  /**
   * Whether the event is from before a checkpoint, so that an earlier read has already counted it. The event still
   * builds the tree, but its tokens and modified files are not counted again.
   */
  accounted?: boolean;
  /**
   * The id or an alias of the agent that the event is about. `root` always refers to the root agent.
   */
  agent: string;
  /**
   * When the event happened, if the source gives a time.
   */
  at?: number | null;
  /**
   * Whether the event comes from a copy of history, so that its time is not a time at which this agent worked. This
   * holds for a record that a fork inherited, and for a replayed message that has only the time of the replay.
   */
  copied?: boolean;
  /**
   * How much the event is trusted when another event disagrees with it.
   */
  rank?: Rank & string;
  /**
   * The kind of source that the event comes from.
   */
  source: Source;
  type: "replayStarted";
}
/**
 * States that a live source continues a session that already has a history. What it sends from now on is new, even
 * if it has the same words as something in that history.
 */
export interface ResumedEvent {
  /**
   * Whether the event is from before a checkpoint, so that an earlier read has already counted it. The event still
   * builds the tree, but its tokens and modified files are not counted again.
   */
  accounted?: boolean;
  /**
   * The id or an alias of the agent that the event is about. `root` always refers to the root agent.
   */
  agent: string;
  /**
   * When the event happened, if the source gives a time.
   */
  at?: number | null;
  /**
   * Whether the event comes from a copy of history, so that its time is not a time at which this agent worked. This
   * holds for a record that a fork inherited, and for a replayed message that has only the time of the replay.
   */
  copied?: boolean;
  /**
   * How much the event is trusted when another event disagrees with it.
   */
  rank?: Rank & string;
  /**
   * The kind of source that the event comes from.
   */
  source: Source;
  type: "resumed";
}
/**
 * Gives the agent's final answer, for cases where the answer is not the agent's last reply.
 */
export interface ReportEvent {
  /**
   * Whether the event is from before a checkpoint, so that an earlier read has already counted it. The event still
   * builds the tree, but its tokens and modified files are not counted again.
   */
  accounted?: boolean;
  /**
   * The id or an alias of the agent that the event is about. `root` always refers to the root agent.
   */
  agent: string;
  /**
   * When the event happened, if the source gives a time.
   */
  at?: number | null;
  /**
   * Whether the event comes from a copy of history, so that its time is not a time at which this agent worked. This
   * holds for a record that a fork inherited, and for a replayed message that has only the time of the replay.
   */
  copied?: boolean;
  /**
   * How much the event is trusted when another event disagrees with it.
   */
  rank?: Rank & string;
  /**
   * The kind of source that the event comes from.
   */
  source: Source;
  /**
   * The answer.
   */
  text: string;
  type: "report";
}
/**
 * States that the conversation continues from an earlier time. Prefer `RewindToMark`, which does not depend on the
 * clock.
 */
export interface RewindEvent {
  /**
   * Whether the event is from before a checkpoint, so that an earlier read has already counted it. The event still
   * builds the tree, but its tokens and modified files are not counted again.
   */
  accounted?: boolean;
  /**
   * The id or an alias of the agent that the event is about. `root` always refers to the root agent.
   */
  agent: string;
  /**
   * When the event happened, if the source gives a time.
   */
  at?: number | null;
  /**
   * Whether the event comes from a copy of history, so that its time is not a time at which this agent worked. This
   * holds for a record that a fork inherited, and for a replayed message that has only the time of the replay.
   */
  copied?: boolean;
  /**
   * How much the event is trusted when another event disagrees with it.
   */
  rank?: Rank & string;
  /**
   * The kind of source that the event comes from.
   */
  source: Source;
  /**
   * Blocks later than this time are marked as `rewound`.
   */
  to: number;
  type: "rewind";
}
/**
 * The token counts of one request to a model.
 *
 * Events with the same `requestId` describe one request, and the largest value of each count is used. If they name
 * different models, the request fell back to another model, and only the counts of the last model are used.
 *
 * If two agents have the same request, it belongs to the agent nearer the root. For example, a forked child's
 * transcript repeats its parent's requests, and those count only for the parent.
 */
export interface RequestUsage {
  /**
   * What else the request's cost depends on.
   */
  billing?: Billing;
  /**
   * The model that answered.
   */
  model?: string | null;
  /**
   * Whether the counts may be too low. The agent's usage is then a lower bound, unless another event for the same
   * request is not partial.
   */
  partial?: boolean;
  /**
   * The request's id. Every copy of the request must have the same id, and no other request may have it, even in
   * another session.
   */
  requestId: string;
  /**
   * The token counts.
   */
  tokens: Tokens;
}
/**
 * States that the harness did not record some of the agent's token usage.
 */
export interface UsageGapEvent {
  /**
   * Whether the event is from before a checkpoint, so that an earlier read has already counted it. The event still
   * builds the tree, but its tokens and modified files are not counted again.
   */
  accounted?: boolean;
  /**
   * The id or an alias of the agent that the event is about. `root` always refers to the root agent.
   */
  agent: string;
  /**
   * When the event happened, if the source gives a time.
   */
  at?: number | null;
  /**
   * Whether the event comes from a copy of history, so that its time is not a time at which this agent worked. This
   * holds for a record that a fork inherited, and for a replayed message that has only the time of the replay.
   */
  copied?: boolean;
  /**
   * How much the event is trusted when another event disagrees with it.
   */
  rank?: Rank & string;
  /**
   * The kind of source that the event comes from.
   */
  source: Source;
  type: "usageGap";
}
/**
 * States that one of the agent's edits changed a file.
 */
export interface FileModifiedEvent {
  /**
   * Whether the event is from before a checkpoint, so that an earlier read has already counted it. The event still
   * builds the tree, but its tokens and modified files are not counted again.
   */
  accounted?: boolean;
  /**
   * The id or an alias of the agent that the event is about. `root` always refers to the root agent.
   */
  agent: string;
  /**
   * When the event happened, if the source gives a time.
   */
  at?: number | null;
  /**
   * Whether the event comes from a copy of history, so that its time is not a time at which this agent worked. This
   * holds for a record that a fork inherited, and for a replayed message that has only the time of the replay.
   */
  copied?: boolean;
  /**
   * The file's path, which is absolute or relative to the agent's working directory.
   */
  path: string;
  /**
   * How much the event is trusted when another event disagrees with it.
   */
  rank?: Rank & string;
  /**
   * The kind of source that the event comes from.
   */
  source: Source;
  type: "fileModified";
}
/**
 * Facts about a team. An absent field leaves the known value unchanged.
 */
export interface TeamInfo {
  /**
   * The team's purpose.
   */
  description?: string | null;
  /**
   * Whether the team was deleted.
   */
  disbanded?: boolean | null;
  /**
   * The name of the member who leads the team.
   */
  lead?: string | null;
  /**
   * The names in the team's current member list. Any other known member, except the lead, has left the team.
   */
  roster?: string[] | null;
  /**
   * The team's name.
   */
  team: string;
}
/**
 * Facts about a team member. An absent field leaves the known value unchanged. The time of the earliest such event is
 * used as the time at which the member joined.
 */
export interface MemberInfo {
  /**
   * The id or an alias of the agent that holds the member's conversation.
   */
  agentId?: string | null;
  /**
   * The harness's name for the member's type or role.
   */
  agentType?: string | null;
  /**
   * Where the member runs, such as `in-process` or `tmux`.
   */
  backend?: string | null;
  /**
   * The member's model.
   */
  model?: string | null;
  /**
   * The member's name.
   */
  name: string;
  /**
   * The team's name.
   */
  team: string;
}
/**
 * The current state of one of a team's tasks. A task with the status `deleted` is left out of the team's task list.
 */
export interface TaskInfo {
  /**
   * The whole task.
   */
  task: Task;
  /**
   * The team's name.
   */
  team: string;
}
/**
 * A message between team members, as one source recorded it.
 *
 * The sender's transcript, the inbox file and the recipient's transcript may all record the same message. To avoid
 * duplicates, the reducer counts the different times at which each pair of agent and source recorded the message, and
 * uses the highest count. For example, if the sender recorded "done" twice and the recipient recorded it once, the
 * message is listed twice.
 */
export interface MessageInfo {
  /**
   * The sender's name.
   */
  from: string;
  /**
   * The team's name.
   */
  team: string;
  /**
   * The text of the message.
   */
  text: string;
  /**
   * The recipient's name.
   */
  to: string;
}
/**
 * Discards all earlier events, because a file was replaced. The events that follow describe the session again from
 * its start.
 */
export interface ResetEvent {
  /**
   * Whether the event is from before a checkpoint, so that an earlier read has already counted it. The event still
   * builds the tree, but its tokens and modified files are not counted again.
   */
  accounted?: boolean;
  /**
   * The id or an alias of the agent that the event is about. `root` always refers to the root agent.
   */
  agent: string;
  /**
   * When the event happened, if the source gives a time.
   */
  at?: number | null;
  /**
   * Whether the event comes from a copy of history, so that its time is not a time at which this agent worked. This
   * holds for a record that a fork inherited, and for a replayed message that has only the time of the replay.
   */
  copied?: boolean;
  /**
   * How much the event is trusted when another event disagrees with it.
   */
  rank?: Rank & string;
  /**
   * The kind of source that the event comes from.
   */
  source: Source;
  type: "reset";
}
/**
 * The total that the harness itself states for a session: all agents, all models, and its own side calls.
 *
 * The reducer compares the total with the requests from `since` up to the root's next turn. What the requests do not
 * explain becomes the root's `unrecordedUsage`. A later total replaces the earlier ones that start at the same time or
 * later, and is added to those that start earlier.
 *
 * Do not give a total that includes another session's tokens, as that of a fork may.
 */
export interface StatedUsage {
  /**
   * When the harness began to count, such as the start of its process. Absent for a total of the whole session.
   */
  since?: number | null;
  /**
   * The token counts. `apiCalls` is 0 if the harness does not state it.
   */
  tokens: Tokens;
}
/**
 * Names the current end of the agent's conversation, so that `RewindToMark` can return to it.
 */
export interface MarkEvent {
  /**
   * Whether the event is from before a checkpoint, so that an earlier read has already counted it. The event still
   * builds the tree, but its tokens and modified files are not counted again.
   */
  accounted?: boolean;
  /**
   * The id or an alias of the agent that the event is about. `root` always refers to the root agent.
   */
  agent: string;
  /**
   * When the event happened, if the source gives a time.
   */
  at?: number | null;
  /**
   * Whether the event comes from a copy of history, so that its time is not a time at which this agent worked. This
   * holds for a record that a fork inherited, and for a replayed message that has only the time of the replay.
   */
  copied?: boolean;
  /**
   * Any number that the source has not used for another place, such as the hash of a record's id.
   */
  mark: number;
  /**
   * How much the event is trusted when another event disagrees with it.
   */
  rank?: Rank & string;
  /**
   * The kind of source that the event comes from.
   */
  source: Source;
  type: "mark";
}
/**
 * States that the conversation continues from an earlier `Mark` of the same source. The blocks that were added
 * since then are marked as `rewound`. An unknown mark changes nothing.
 */
export interface RewindToMarkEvent {
  /**
   * Whether the event is from before a checkpoint, so that an earlier read has already counted it. The event still
   * builds the tree, but its tokens and modified files are not counted again.
   */
  accounted?: boolean;
  /**
   * The id or an alias of the agent that the event is about. `root` always refers to the root agent.
   */
  agent: string;
  /**
   * When the event happened, if the source gives a time.
   */
  at?: number | null;
  /**
   * Whether the event comes from a copy of history, so that its time is not a time at which this agent worked. This
   * holds for a record that a fork inherited, and for a replayed message that has only the time of the replay.
   */
  copied?: boolean;
  /**
   * The number of that mark.
   */
  mark: number;
  /**
   * How much the event is trusted when another event disagrees with it.
   */
  rank?: Rank & string;
  /**
   * The kind of source that the event comes from.
   */
  source: Source;
  type: "rewindToMark";
}
/**
 * Helps to tell whether an idle agent is about to be woken.
 */
export interface WakeEvent {
  /**
   * Whether the event is from before a checkpoint, so that an earlier read has already counted it. The event still
   * builds the tree, but its tokens and modified files are not counted again.
   */
  accounted?: boolean;
  /**
   * The id or an alias of the agent that the event is about. `root` always refers to the root agent.
   */
  agent: string;
  /**
   * When the event happened, if the source gives a time.
   */
  at?: number | null;
  /**
   * Whether the event comes from a copy of history, so that its time is not a time at which this agent worked. This
   * holds for a record that a fork inherited, and for a replayed message that has only the time of the replay.
   */
  copied?: boolean;
  /**
   * What the source says.
   */
  fact: WakeFact;
  /**
   * How much the event is trusted when another event disagrees with it.
   */
  rank?: Rank & string;
  /**
   * The kind of source that the event comes from.
   */
  source: Source;
  type: "wake";
}
/**
 * The harness wakes an idle parent with a background child's result, and this source reports each delivery with
 * [`ResultDelivered`](Self::ResultDelivered).
 */
export interface ResultsWakeParentsWakeFact {
  kind: "resultsWakeParents";
}
/**
 * The harness never starts a turn for a child's result.
 */
export interface ResultsNeverWakeWakeFact {
  kind: "resultsNeverWake";
}
/**
 * A parent has been given the result of every turn that a child began before the time of this event.
 */
export interface ResultDeliveredWakeFact {
  kind: "resultDelivered";
  /**
   * The child's id or alias, or the id of the tool call that launched it.
   */
  of: string;
}
/**
 * A prompt or a notification was queued for the event's agent. The agent's next turn takes it.
 */
export interface QueuedWakeFact {
  kind: "queued";
}
/**
 * Something has left the queue of the event's agent without starting a turn.
 */
export interface UnqueuedWakeFact {
  kind: "unqueued";
}
/**
 * The harness has left the session, so nothing that happened before will wake an agent.
 */
export interface ExitedWakeFact {
  kind: "exited";
}
/**
 * A fact that a later release added. The reducer ignores it.
 */
export interface UnknownWakeFact {
  kind: "unknown";
}
/**
 * A kind of event that a later release added. The reducer ignores it.
 */
export interface UnknownEvent {
  /**
   * Whether the event is from before a checkpoint, so that an earlier read has already counted it. The event still
   * builds the tree, but its tokens and modified files are not counted again.
   */
  accounted?: boolean;
  /**
   * The id or an alias of the agent that the event is about. `root` always refers to the root agent.
   */
  agent: string;
  /**
   * When the event happened, if the source gives a time.
   */
  at?: number | null;
  /**
   * Whether the event comes from a copy of history, so that its time is not a time at which this agent worked. This
   * holds for a record that a fork inherited, and for a replayed message that has only the time of the replay.
   */
  copied?: boolean;
  /**
   * How much the event is trusted when another event disagrees with it.
   */
  rank?: Rank & string;
  /**
   * The kind of source that the event comes from.
   */
  source: Source;
  type: "unknown";
}
/**
 * A whole session as it was at one moment, with its requests and the content of its attachments.
 *
 * Its JSON is that of a session with a few more fields, and every later release opens it. Nothing in it is computed
 * again when it is opened, so statuses and costs stay as they were.
 */
export interface Export {
  /**
   * All agents in tree order: the root first, parents before their children, and siblings in launch order. The list
   * is never empty.
   *
   * @minItems 1
   */
  agents: Agent[];
  /**
   * When the export was made. Present only if an agent was still at work. Use it as the current time for timers.
   */
  asOf?: number | null;
  /**
   * The content of the large attachments, by their `dataId`.
   */
  attachments: {
    [k: string]: AttachmentData;
  };
  /**
   * The root agent's working directory.
   */
  cwd?: string | null;
  /**
   * The problems that were found in the input.
   */
  diagnostics: Diagnostic[];
  /**
   * The files that any agent changed, sorted by path.
   */
  files?: ModifiedFile[];
  /**
   * Marks the document as an export.
   */
  format: "offshoot-export";
  /**
   * The name under which the harness is registered, or `acp` for a stream that does not name its harness.
   */
  harness: string;
  /**
   * False if all content was left out, so that only the structure and the numbers remain.
   */
  hasContent: boolean;
  /**
   * The harness's id of the session, which is also the root agent's id.
   */
  id: string;
  /**
   * Every request to a model that counts toward the session's usage, oldest first.
   */
  requests: ExportedRequest[];
  /**
   * The version of this format, which is always 1. Later releases add fields and values without increasing it.
   */
  schemaVersion: number;
  /**
   * The teams, sorted by name.
   */
  teams: Team[];
  /**
   * The title that the harness gave the session or, if there is none, the start of the first prompt.
   */
  title?: string | null;
  /**
   * The version of the export's format. A release refuses a version that is higher than its own. New fields and
   * values do not increase it.
   */
  version: number;
}
/**
 * One request to a model, as an export stores it.
 */
export interface ExportedRequest {
  /**
   * The agent that made the request.
   */
  agentId: string;
  /**
   * When the model answered.
   */
  at?: number | null;
  /**
   * What the request cost, at the prices that were known when the export was made.
   */
  cost: RequestCost;
  /**
   * False if the token counts may be too low.
   */
  exact: boolean;
  /**
   * The request's id.
   */
  id: string;
  /**
   * The model that answered.
   */
  model?: string | null;
  /**
   * The tokens that the request used.
   */
  tokens: Tokens;
}
/**
 * A periodic message that shows that the stream is still connected.
 */
export interface Heartbeat {
  /**
   * The current time on the sender's clock.
   */
  at: number;
  /**
   * One line for each child that has started since the previous heartbeat, with the child's description.
   */
  notices?: string[];
  /**
   * A progress text to show while children work. The text always differs from the previous text that was sent.
   */
  text?: string | null;
  /**
   * The number of children that are working.
   */
  working: number;
}
/**
 * Nothing has changed, and the connection is still open.
 */
export interface HeartbeatHomeEvent {
  type: "heartbeat";
}
/**
 * A block that has the text. A block that has it several times is one hit.
 */
export interface Hit {
  /**
   * The id of the agent whose conversation has the block.
   */
  agentId: string;
  /**
   * That agent's kind.
   */
  agentKind: AgentKind;
  /**
   * The title of a child, or the localized word for the root.
   */
  agentTitle: string;
  /**
   * When the block started.
   */
  at?: number | null;
  /**
   * The harness's name.
   */
  harness: string;
  /**
   * The block's position among the agent's blocks, starting at 0.
   */
  index: number;
  /**
   * Whether the block is a copy from another conversation, as in a fork.
   */
  inherited: boolean;
  /**
   * What kind of text matched.
   */
  kind: HitKind;
  /**
   * How many Unicode code points of the snippet come before the end of the match.
   */
  matchEnd: number;
  /**
   * How many Unicode code points of the snippet come before the match.
   */
  matchStart: number;
  /**
   * The session's working folder.
   */
  project?: string | null;
  /**
   * The id by which the session can be opened. `HARNESS:ID` is unique even if two harnesses use the id.
   */
  sessionId: string;
  /**
   * The session's title.
   */
  sessionTitle?: string | null;
  /**
   * Untrusted text around the block's first match, without colour codes. It has `…` where it was cut.
   */
  snippet: string;
  /**
   * The tool's name, if the block is a tool call.
   */
  toolName?: string | null;
}
export interface HooksFailure {
  harness: string;
  /**
   * A human-readable description of the failure.
   */
  message: string;
}
/**
 * What `hooks --json` prints.
 */
export interface HooksOutcome {
  /**
   * Whether nothing was written because of `--dry-run`.
   */
  dryRun: boolean;
  /**
   * The harnesses whose settings could not be used. Their files are unchanged.
   */
  failures: HooksFailure[];
  /**
   * The result for each harness where the command succeeded.
   */
  harnesses: HookReport[];
  /**
   * How many listeners are running.
   */
  listeners: number;
}
/**
 * The body of an error response.
 */
export interface HostError {
  /**
   * Why the agent cannot be opened. Present only for a `notReady` error.
   */
  detail?: Detail | null;
  /**
   * The kind of error, for programs to match on.
   */
  error: HostErrorKind;
  /**
   * A description of the error, in English.
   */
  message: string;
}
/**
 * Replaces `remove` items of a list, from the index `start`, with the items of `insert`.
 *
 * Apply the edits of a patch in order. Each index refers to the list as the earlier edits have left it.
 */
export interface ListEditOfMember {
  /**
   * The items to insert.
   */
  insert: Member[];
  /**
   * The number of items to remove.
   */
  remove: number;
  /**
   * The index of the first item to remove, and of the first item to insert.
   */
  start: number;
}
/**
 * Replaces `remove` items of a list, from the index `start`, with the items of `insert`.
 *
 * Apply the edits of a patch in order. Each index refers to the list as the earlier edits have left it.
 */
export interface ListEditOfModifiedFile {
  /**
   * The items to insert.
   */
  insert: ModifiedFile[];
  /**
   * The number of items to remove.
   */
  remove: number;
  /**
   * The index of the first item to remove, and of the first item to insert.
   */
  start: number;
}
/**
 * Replaces `remove` items of a list, from the index `start`, with the items of `insert`.
 *
 * Apply the edits of a patch in order. Each index refers to the list as the earlier edits have left it.
 */
export interface ListEditOfTask {
  /**
   * The items to insert.
   */
  insert: Task[];
  /**
   * The number of items to remove.
   */
  remove: number;
  /**
   * The index of the first item to remove, and of the first item to insert.
   */
  start: number;
}
/**
 * Replaces `remove` items of a list, from the index `start`, with the items of `insert`.
 *
 * Apply the edits of a patch in order. Each index refers to the list as the earlier edits have left it.
 */
export interface ListEditOfTeamMessage {
  /**
   * The items to insert.
   */
  insert: TeamMessage[];
  /**
   * The number of items to remove.
   */
  remove: number;
  /**
   * The index of the first item to remove, and of the first item to insert.
   */
  start: number;
}
/**
 * One page of a list of sessions.
 */
export interface Listing {
  /**
   * What could not be read, and so may hide sessions.
   */
  diagnostics?: Diagnostic[];
  /**
   * Whether another page follows.
   */
  more: boolean;
  /**
   * The sessions, newest first.
   */
  sessions: SessionSummary[];
}
/**
 * Parsed Markdown.
 */
export interface MarkdownTrees {
  /**
   * The nodes of each text in the request, or null for a text that is too large.
   */
  trees: (unknown[] | null)[];
}
/**
 * The prices of a model for one period, tier and size of request.
 */
export interface ModelPrice {
  /**
   * These prices apply to all tokens of a request whose input, with cached tokens, is above this many tokens.
   */
  above?: number;
  /**
   * Dollars for a million tokens that are read from a cache.
   */
  cacheRead?: number | null;
  /**
   * Dollars for a million tokens that are written to a cache for five minutes.
   */
  cacheWrite?: number | null;
  /**
   * Dollars for a million tokens that are written to a cache for an hour.
   */
  cacheWrite1h?: number | null;
  /**
   * The first day of these prices in UTC, such as `2026-03-13`. Without it, they have always applied.
   */
  from?: string | null;
  /**
   * Dollars for a million input tokens.
   */
  input: number;
  /**
   * Whether the real prices can be higher, for example at certain hours.
   */
  lowerBound?: boolean;
  /**
   * Dollars for a million output tokens.
   */
  output: number;
  /**
   * How many percent more the tokens cost if the request must be served in one region.
   */
  regionalPercent?: number | null;
  /**
   * The service tier or speed, such as `batch` or `fast`. Without it, these are the standard prices.
   */
  tier?: string | null;
  /**
   * Dollars for a thousand web searches.
   */
  webSearches?: number | null;
}
/**
 * Version 2: appends to the output of a tool call.
 */
export interface OutputPatch {
  /**
   * The agent that has the block.
   */
  agentId: string;
  /**
   * The text to append.
   */
  append: string;
  /**
   * The index of the tool call in the agent's `blocks`.
   */
  index: number;
  /**
   * The length of the output before this patch, in bytes of UTF-8. It is not needed to apply the patch.
   */
  offset: number;
  /**
   * The sequence number, which increases with each change. A heartbeat repeats the number of the patch before it.
   */
  seq: number;
  type: "output";
}
/**
 * Replaces the whole session.
 */
export interface SnapshotPatch {
  /**
   * The sequence number, which increases with each change. A heartbeat repeats the number of the patch before it.
   */
  seq: number;
  /**
   * The new session.
   */
  session: Session;
  type: "snapshot";
}
/**
 * One conversation with a harness, and every agent that worked for it.
 */
export interface Session {
  /**
   * All agents in tree order: the root first, parents before their children, and siblings in launch order. The list
   * is never empty.
   *
   * @minItems 1
   */
  agents: Agent[];
  /**
   * The root agent's working directory.
   */
  cwd?: string | null;
  /**
   * The problems that were found in the input.
   */
  diagnostics: Diagnostic[];
  /**
   * The files that any agent changed, sorted by path.
   */
  files?: ModifiedFile[];
  /**
   * The name under which the harness is registered, or `acp` for a stream that does not name its harness.
   */
  harness: string;
  /**
   * The harness's id of the session, which is also the root agent's id.
   */
  id: string;
  /**
   * The version of this format, which is always 1. Later releases add fields and values without increasing it.
   */
  schemaVersion: number;
  /**
   * The teams, sorted by name.
   */
  teams: Team[];
  /**
   * The title that the harness gave the session or, if there is none, the start of the first prompt.
   */
  title?: string | null;
}
/**
 * Appends to the text of a block.
 */
export interface TextPatch {
  /**
   * The agent that has the block.
   */
  agentId: string;
  /**
   * The text to append.
   */
  append: string;
  /**
   * The index of the block in the agent's `blocks`.
   */
  index: number;
  /**
   * The sequence number, which increases with each change. A heartbeat repeats the number of the patch before it.
   */
  seq: number;
  type: "text";
}
/**
 * Replaces the session's own fields.
 */
export interface SessionPatch {
  /**
   * The root agent's working directory.
   */
  cwd?: string | null;
  /**
   * The files that any agent changed.
   */
  files: ModifiedFile[];
  /**
   * The harness's name.
   */
  harness: string;
  /**
   * The sequence number, which increases with each change. A heartbeat repeats the number of the patch before it.
   */
  seq: number;
  /**
   * The session's title.
   */
  title?: string | null;
  type: "session";
}
/**
 * Adds a team, or replaces the team that has the same name.
 */
export interface TeamPatch {
  /**
   * The sequence number, which increases with each change. A heartbeat repeats the number of the patch before it.
   */
  seq: number;
  /**
   * The whole team.
   */
  team: Team;
  type: "team";
}
/**
 * Version 2: replaces a tool call's block, without repeating its long fields.
 */
export interface ToolUpdatePatch {
  /**
   * The agent that has the block.
   */
  agentId: string;
  /**
   * Text to append to the output that was kept.
   */
  append?: string;
  /**
   * Attachments to append to those that were kept.
   */
  attachments?: Attachment[];
  /**
   * The block.
   */
  block: Block;
  /**
   * Diffs to append to those of the preview that was kept.
   */
  diffs?: Diff[];
  /**
   * The index of the tool call in the agent's `blocks`.
   */
  index: number;
  /**
   * The fields that are left out of `block` because they keep their values.
   */
  keep: KeptField[];
  /**
   * The position in the output at which `append` goes, in bytes of UTF-8. It is not needed to apply the patch.
   */
  offset?: number;
  /**
   * The end of the kept output, which is removed before `append` is added. For example, an output that grows
   * inside a code fence loses the closing fence, and gets it back at the end of `append`.
   */
  retract?: string;
  /**
   * The sequence number, which increases with each change. A heartbeat repeats the number of the patch before it.
   */
  seq: number;
  type: "toolUpdate";
}
/**
 * Version 2: appends to the text and to the attachments of a prompt, reply or thought.
 */
export interface TextUpdatePatch {
  /**
   * The agent that has the block.
   */
  agentId: string;
  /**
   * The text to append.
   */
  append: string;
  /**
   * The attachments to append.
   */
  attachments: Attachment[];
  /**
   * The index of the block in the agent's `blocks`.
   */
  index: number;
  /**
   * The sequence number, which increases with each change. A heartbeat repeats the number of the patch before it.
   */
  seq: number;
  type: "textUpdate";
}
/**
 * Version 2: replaces the session's own fields, without repeating its files.
 */
export interface SessionUpdatePatch {
  /**
   * The root agent's working directory.
   */
  cwd?: string | null;
  /**
   * The edits to the session's `files`.
   */
  files?: ListEditOfModifiedFile[];
  /**
   * The harness's name.
   */
  harness: string;
  /**
   * The sequence number, which increases with each change. A heartbeat repeats the number of the patch before it.
   */
  seq: number;
  /**
   * The session's title.
   */
  title?: string | null;
  type: "sessionUpdate";
}
/**
 * Version 2: replaces the fields of a known team, without repeating its lists.
 */
export interface TeamUpdatePatch {
  /**
   * The edits to the team's `members`.
   */
  members?: ListEditOfMember[];
  /**
   * The edits to the team's `messages`.
   */
  messages?: ListEditOfTeamMessage[];
  /**
   * The sequence number, which increases with each change. A heartbeat repeats the number of the patch before it.
   */
  seq: number;
  /**
   * The edits to the team's `tasks`.
   */
  tasks?: ListEditOfTask[];
  /**
   * The team. Its `members`, `tasks` and `messages` are empty here, and change only by the edits below.
   */
  team: Team;
  type: "teamUpdate";
}
/**
 * A type of change that a later release added. The session does not change.
 */
export interface UnknownPatch {
  /**
   * The sequence number, which increases with each change. A heartbeat repeats the number of the patch before it.
   */
  seq: number;
  type: "unknown";
}
/**
 * The prices of models, in US dollars.
 */
export interface Prices {
  /**
   * The address of this schema, for an editor.
   */
  $schema?: string | null;
  /**
   * Where the prices come from.
   */
  credit?: string | null;
  /**
   * The day on which the prices were collected.
   */
  date?: string | null;
  /**
   * The prices of each model, by its name.
   */
  models: {
    [k: string]: PriceEntry;
  };
}
/**
 * The children that a launch opens, or the reason why it cannot be opened.
 */
export interface Resolution {
  /**
   * The agents to open. Empty while the launch is disabled.
   *
   * Items: The id of an agent within its session. This is the id that the harness uses on disk, if that id is known.
   */
  childIds: string[];
  /**
   * Whether the launch can be opened, and the reason if it cannot.
   */
  detail: Detail;
  /**
   * The index of the launch's block in the launching agent's conversation. Absent if the launch has no block.
   */
  index?: number | null;
}
/**
 * One page of the hits of a search.
 */
export interface SearchResults {
  /**
   * What could not be read, and so may hide hits.
   */
  diagnostics: Diagnostic[];
  /**
   * The hits: those of the newest session first, and in a session agent by agent.
   */
  hits: Hit[];
  /**
   * Whether another page follows.
   */
  more: boolean;
}
/**
 * One page of a live list.
 */
export interface SessionPage {
  /**
   * Problems of the list as a whole, such as sessions that were dropped at a limit. Absent if there are none.
   */
  diagnostics?: Diagnostic[];
  /**
   * Whether there is a further page.
   */
  more: boolean;
  /**
   * The sessions, newest first. In a list of the sessions at work, those that need input come first.
   */
  sessions: SessionRow[];
}
/**
 * A session in a live list.
 */
export interface SessionRow {
  /**
   * The title of the tool call that the root is working on.
   */
  activity?: string | null;
  /**
   * The agents that changed the file that the list was asked for. Absent in any other list.
   */
  changes?: FileChange[];
  /**
   * The harness's name.
   */
  harness: string;
  /**
   * The session's id, by which it can be opened.
   */
  id: string;
  /**
   * The path of the root's transcript. A live list omits it for a session that is known only from hooks or a proxy.
   */
  path?: string | null;
  /**
   * The session's working folder.
   */
  project?: string | null;
  /**
   * Who asks for input, and what for, in tree order. Absent if nobody does.
   */
  requests?: InputRequest[];
  /**
   * The session's children that are running or waiting, at any depth, in tree order and without blocks.
   */
  running: Agent[];
  /**
   * The state of the whole session, with all its agents.
   */
  state?: SessionState & string;
  /**
   * The root's status.
   */
  status: Status;
  /**
   * The root's status as text in the reader's language.
   */
  statusLabel: string;
  /**
   * How many subagents the session has, how many of them are working, and which agents need input.
   */
  subtree: Subtree;
  /**
   * What to open the session by, in place of its id: `HARNESS:ID`. Present only if another harness has a session
   * with the same id.
   */
  target?: string | null;
  /**
   * The title that the harness gave to the session, or else the start of the first prompt.
   */
  title?: string | null;
  /**
   * The tokens that all of the session's agents used.
   */
  totalUsage: Usage;
  /**
   * When the session's conversation last went on. Lists are sorted by this time.
   */
  updatedAt: number;
  /**
   * When the root's turn that is in progress started.
   */
  workingSince?: number | null;
}
/**
 * The tokens and the cost of one session.
 */
export interface SessionShare {
  /**
   * The harness's name.
   */
  harness: string;
  /**
   * The session's id, or the file name for an agent whose session no longer exists.
   */
  id: string;
  /**
   * The path of the session's transcript.
   */
  path: string;
  /**
   * The session's working directory.
   */
  project?: string | null;
  /**
   * The usage of subagents and teammates.
   */
  subagents: Usage;
  /**
   * The usage of all agents, including housekeeping agents.
   */
  total: Usage;
  /**
   * The tokens that the harness's own total includes, but that are in no transcript. They are not part of `total`.
   * Their time is not known, so they are left out if a time filter leaves out any of the session's requests.
   */
  unrecorded?: Tokens | null;
  /**
   * When the session's conversation last went on.
   */
  updatedAt: number;
}
/**
 * A team, and the session that leads it.
 */
export interface SessionTeam {
  /**
   * The harness's name.
   */
  harness: string;
  /**
   * Absent when the lead's session is gone. The team is then not active.
   */
  sessionId?: string | null;
  /**
   * The team.
   */
  team: Team;
}
/**
 * A total of tokens and cost, and the part of it that subagents and teammates used.
 */
export interface Share {
  /**
   * The usage of subagents and teammates.
   */
  subagents: Usage;
  /**
   * The usage of all agents, including housekeeping agents.
   */
  total: Usage;
}
/**
 * One team's tasks.
 */
export interface TaskList {
  /**
   * The tasks, in numeric order of their ids.
   */
  tasks: Task[];
}
/**
 * The teams of all sessions.
 */
export interface TeamList {
  /**
   * The teams, starting with those of the newest session.
   */
  teams: SessionTeam[];
}
/**
 * The tokens and the cost of many sessions. Each request is counted once in the total, and once in each grouping.
 */
export interface UsageReport {
  /**
   * Usage by agent type. Main agents are under `root`.
   */
  byAgentType: {
    [k: string]: Share;
  };
  /**
   * Usage by local date, such as `2026-01-31`.
   */
  byDay: {
    [k: string]: Share;
  };
  /**
   * Usage by the harness's name.
   */
  byHarness?: {
    [k: string]: Share;
  };
  /**
   * Usage by model.
   */
  byModel: {
    [k: string]: Share;
  };
  /**
   * Usage by month, such as `2026-01`.
   */
  byMonth?: {
    [k: string]: Share;
  };
  /**
   * Usage by the session's working directory.
   */
  byProject?: {
    [k: string]: Share;
  };
  /**
   * Usage by ISO week, which begins on Monday, such as `2026-W05`.
   */
  byWeek?: {
    [k: string]: Share;
  };
  /**
   * Problems found while reading the transcripts.
   */
  diagnostics: Diagnostic[];
  /**
   * The sessions that made at least one counted request, newest first.
   */
  sessions: SessionShare[];
  /**
   * The usage of subagents and teammates.
   */
  subagents: Usage;
  /**
   * The usage of all agents, including housekeeping agents.
   */
  total: Usage;
  /**
   * The sum of the sessions' `unrecorded` tokens.
   */
  unrecorded?: Tokens | null;
}
/**
 * One session's part of a row of a usage report.
 */
export interface UsageSession {
  /**
   * The harness's name.
   */
  harness: string;
  /**
   * The session's id, or the file name for an agent whose session no longer exists.
   */
  id: string;
  /**
   * The path of the session's transcript.
   */
  path: string;
  /**
   * The session's working directory.
   */
  project?: string | null;
  /**
   * The usage of subagents and teammates.
   */
  subagents: Usage;
  /**
   * The title that the harness gave to the session, or else the start of the first prompt.
   */
  title?: string | null;
  /**
   * The usage of all agents, including housekeeping agents.
   */
  total: Usage;
  /**
   * The tokens that the harness's own total includes, but that are in no transcript. They are not part of `total`.
   * Their time is not known, so they are left out if a time filter leaves out any of the session's requests.
   */
  unrecorded?: Tokens | null;
  /**
   * When the session's conversation last went on.
   */
  updatedAt: number;
}
/**
 * One page of the sessions that make up a row of a usage report, or its total.
 */
export interface UsageSessions {
  /**
   * The number of sessions on all pages.
   */
  count: number;
  /**
   * Each session's part of the row, the largest first.
   */
  sessions: UsageSession[];
  /**
   * The usage of subagents and teammates.
   */
  subagents: Usage;
  /**
   * The usage of all agents, including housekeeping agents.
   */
  total: Usage;
}
/**
 * How a session stood when the wait for it ended.
 */
export interface WaitOutcome {
  /**
   * Whether the session's transcript has been deleted. Absent if it has not.
   */
  deleted?: boolean;
  /**
   * The root's answer or error, if no agent works. It is cut after 500 characters.
   */
  message?: string | null;
  /**
   * Who asks for input, and what for. Absent if nobody does.
   */
  requests?: InputRequest[];
  /**
   * The session's row in a list.
   */
  session: SessionSummary;
  /**
   * The session's state. If the session's input ended, the agents still at work are lost, and the root decides.
   */
  state: SessionState;
  /**
   * Whether the wait ended because its time was up.
   */
  timedOut: boolean;
}
/** @deprecated Use `Block`, or a variant such as `ToolBlock`. */
export type Block1 = OmitFromEach<Block, Exclude<keyof UnknownBlock, "kind">>;
/** @deprecated Use `Event`, or a variant such as `LinkEvent`. */
export type Event1 = OmitFromEach<Event, Exclude<keyof UnknownEvent, "type">>;
/** @deprecated Use `Patch`, or a variant such as `SnapshotPatch`. */
export type Patch1 = OmitFromEach<Patch, Exclude<keyof UnknownPatch, "type">>;
type OmitFromEach<Union, Key extends PropertyKey> = Union extends unknown ? Omit<Union, Key> : never;
// Without this line, a declaration file would also export the type above.
export {};
