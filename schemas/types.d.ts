// Generated from the JSON Schemas by schemas/generate. Do not edit.
//
// Later releases add fields, values and variants. Ignore fields that you do not know. A string enum takes any string.
// In a tagged union the "unknown" variant stands for every tag that is not listed, so handle it in a `default` branch.

/**
 * One item of an agent's conversation.
 */
export type Block = {
  /**
   * When it began.
   */
  at?: number | null;
  /**
   * Copied from a parent or an origin. It brings no tokens, files or children.
   */
  inherited?: boolean;
  /**
   * It happened, but the conversation later went on from an earlier point.
   */
  rewound?: boolean;
} & Block1;
export type Block1 =
  | (Text & {
      kind: "user";
    })
  | (Text & {
      kind: "assistant";
    })
  | (Text & {
      kind: "thought";
    })
  | (Tool & {
      kind: "tool";
    })
  | (Plan & {
      kind: "plan";
    })
  | (Permission & {
      kind: "permission";
    })
  | (Notice & {
      kind: "notice";
    })
  | (Notice & {
      kind: "error";
    })
  | {
      kind: "unknown";
    };
/**
 * Why a child cannot be opened.
 */
export type DisabledReason = "creating" | "failed" | "cancelled" | "lost" | "unknown" | (string & {});
/**
 * The state of an agent's latest turn. No value is final, since a finished agent can be woken.
 */
export type Status = "running" | "waiting" | "completed" | "failed" | "cancelled" | "lost" | "unknown" | (string & {});
/**
 * The gist of a call's input, which survives when the raw input is dropped.
 */
export type Preview =
  | {
      /**
       * The command line or script.
       */
      command: string;
      type: "command";
    }
  | {
      /**
       * The path as the agent gave it.
       */
      path: string;
      type: "path";
    }
  | {
      /**
       * One entry for each change.
       */
      diffs: Diff[];
      type: "diff";
    }
  | {
      type: "unknown";
    };
/**
 * The status of a tool call.
 */
export type ToolStatus = "pending" | "in_progress" | "completed" | "failed" | "cancelled" | (string & {});
/**
 * Where a fact about an agent comes from. Between facts of equal rank, a source listed later wins.
 */
export type Source =
  "process" | "hook" | "stream" | "acp" | "parent" | "sidecar" | "transcript" | "unknown" | (string & {});
/**
 * Why an agent exists.
 */
export type AgentKind = "root" | "subagent" | "teammate" | "housekeeping" | "unknown" | (string & {});
/**
 * How sure a token count is.
 */
export type Certainty = "exact" | "lowerBound" | "unknown" | (string & {});
/**
 * What sort of problem a diagnostic reports.
 */
export type DiagnosticKind = "limit" | "missing" | "damaged" | "orphaned" | "newer" | "unknown" | (string & {});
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
export type Event = {
  /**
   * It lies before a checkpoint: it shapes the tree, but its tokens and files are already accounted for.
   */
  accounted?: boolean;
  /**
   * Whom it is about, by id or alias. `root` always names the root.
   */
  agent: string;
  /**
   * When it happened, where the source says.
   */
  at?: number | null;
  /**
   * How far it is trusted against a fact that disagrees.
   */
  rank?: Rank & string;
  /**
   * Where it comes from.
   */
  source: Source;
} & Event1;
/**
 * How far a fact is trusted against one that disagrees.
 */
export type Rank = "weak" | "normal" | "strong" | "unknown" | (string & {});
export type Event1 =
  | (SessionInfo & {
      type: "session";
    })
  | (AgentInfo & {
      type: "agent";
    })
  | (Link & {
      type: "link";
    })
  | {
      /**
       * The other id.
       */
      alias: string;
      type: "alias";
    }
  | {
      type: "ready";
    }
  | {
      type: "turnStarted";
    }
  | (StatusReport & {
      type: "status";
    })
  | {
      type: "activity";
    }
  | (ProcessInfo & {
      type: "process";
    })
  | (TextUpdate & {
      type: "text";
    })
  | (ToolUpdate & {
      type: "tool";
    })
  | (Plan & {
      type: "plan";
    })
  | (Permission & {
      type: "permission";
    })
  | {
      /**
       * The answer.
       */
      text: string;
      type: "report";
    }
  | {
      /**
       * Blocks later than this are marked as rewound.
       */
      to: number;
      type: "rewind";
    }
  | (RequestUsage & {
      type: "usage";
    })
  | {
      type: "usageGap";
    }
  | {
      /**
       * Absolute, or relative to the agent's working folder.
       */
      path: string;
      type: "fileModified";
    }
  | (TeamInfo & {
      type: "team";
    })
  | (MemberInfo & {
      type: "member";
    })
  | (TaskInfo & {
      type: "task";
    })
  | (MessageInfo & {
      type: "message";
    })
  | (Diagnostic & {
      type: "diagnostic";
    })
  | {
      type: "reset";
    }
  | {
      type: "unknown";
    };
/**
 * Who speaks in a text block.
 */
export type Role = "user" | "assistant" | "thought" | "notice" | "error" | "unknown" | (string & {});
/**
 * An event of `/api/events`.
 */
export type HomeEvent =
  | {
      type: "changed";
    }
  | {
      type: "heartbeat";
    };
/**
 * How far a harness's hooks are installed.
 */
export type HookState =
  "notInstalled" | "installed" | "outdated" | "untrusted" | "disabled" | "unknown" | (string & {});
/**
 * The kinds of refusal.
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
 * One numbered change. A snapshot and the patches after it give the later snapshot.
 */
export type Patch = {
  /**
   * Rises with each change. A heartbeat repeats the number before it.
   */
  seq: number;
} & Patch1;
export type Patch1 =
  | {
      /**
       * The whole state.
       */
      session: Session;
      type: "snapshot";
    }
  | {
      /**
       * The agent, with `blocks` empty if its blocks follow and absent if they do not.
       */
      agent: Agent;
      type: "agent";
    }
  | {
      /**
       * Whose block.
       */
      agentId: string;
      /**
       * The block.
       */
      block: Block;
      /**
       * Its place in the agent's blocks.
       */
      index: number;
      type: "block";
    }
  | {
      /**
       * Whose block.
       */
      agentId: string;
      /**
       * The new end.
       */
      append: string;
      /**
       * Its place in the agent's blocks.
       */
      index: number;
      type: "text";
    }
  | {
      /**
       * The working folder.
       */
      cwd?: string | null;
      /**
       * The changed files.
       */
      files: ModifiedFile[];
      /**
       * The harness's name.
       */
      harness: string;
      /**
       * The title.
       */
      title?: string | null;
      type: "session";
    }
  | {
      /**
       * The whole team.
       */
      team: Team;
      type: "team";
    }
  | {
      /**
       * All of them.
       */
      diagnostics: Diagnostic[];
      type: "diagnostic";
    }
  | (Heartbeat & {
      type: "heartbeat";
    })
  | {
      type: "unknown";
    };

/**
 * One node of the tree. Times are milliseconds since the Unix epoch, and absent where the source has none.
 */
export interface Agent {
  /**
   * The title of the call that it is working on.
   */
  activity?: string | null;
  /**
   * The harness's type or role, such as `Explore`.
   */
  agentType?: string | null;
  /**
   * Its other ids, such as an ACP session id or a team name.
   *
   * Items: Names an agent within its session: the harness's on-disk id where that is known.
   */
  aliases?: string[];
  /**
   * Whether its parent goes on while it works.
   */
  background?: boolean;
  /**
   * Its kind in the reader's language, such as "Subagent".
   */
  badge: string;
  /**
   * Its conversation. Absent when that was not asked for.
   */
  blocks?: Block[] | null;
  /**
   * Its working folder.
   */
  cwd?: string | null;
  /**
   * The short description that it was launched with.
   */
  description?: string | null;
  /**
   * Whether it can be opened. Absent for the root alone.
   */
  detail?: Detail | null;
  /**
   * When its latest turn ended.
   */
  endedAt?: number | null;
  /**
   * What the status rests on. Absent when nothing has reported one, or when silence made it `lost`.
   */
  evidence?: Evidence | null;
  /**
   * What its own edits changed: sorted, and relative to its working folder where inside it.
   */
  filesModified: string[];
  /**
   * Unique in the session.
   */
  id: string;
  /**
   * Why it exists.
   */
  kind: AgentKind;
  /**
   * Its latest sign of life.
   */
  lastActivityAt?: number | null;
  /**
   * Its launches that have no child, yet or ever.
   */
  launches: ChildlessLaunch[];
  /**
   * Its own prompts and replies.
   */
  messageCount: number;
  /**
   * The model that it used last.
   */
  model?: string | null;
  /**
   * A teammate's name or a nickname.
   */
  name?: string | null;
  /**
   * Its place among its siblings, from 0.
   */
  order: number;
  /**
   * Absent for the root alone.
   */
  parentId?: string | null;
  /**
   * Its final answer, once it has completed.
   */
  report?: string | null;
  /**
   * When it began.
   */
  startedAt?: number | null;
  /**
   * The state of its own latest turn.
   */
  status: Status;
  /**
   * The status in the reader's language.
   */
  statusLabel: string;
  /**
   * What goes on beneath it.
   */
  subtree: Subtree;
  /**
   * What to call it: its description or a teammate's name, else the start of its prompt, else its name or type.
   */
  title: string;
  /**
   * Its own tool calls.
   */
  toolCallCount: number;
  /**
   * The parent's call that launched it, where there is one.
   */
  toolCallId?: string | null;
  /**
   * What it and all its descendants spent.
   */
  totalUsage: Usage;
  /**
   * True when it is known only from what others say: its transcript is gone, or never reached this source.
   */
  transcriptMissing?: boolean;
  /**
   * What it spent itself.
   */
  usage: Usage;
}
/**
 * A prompt, reply or thought.
 */
export interface Text {
  /**
   * Untrusted text, usually Markdown.
   */
  text: string;
}
/**
 * A tool call, with all its updates merged.
 */
export interface Tool {
  /**
   * Whether to show it as at work: it has no result, and its agent is alive and still in that turn.
   */
  active?: boolean;
  /**
   * The agents that it launched.
   *
   * Items: Names an agent within its session: the harness's on-disk id where that is known.
   */
  childIds?: string[];
  /**
   * Whether its child can be opened. Present on every launch.
   */
  detail?: Detail | null;
  /**
   * When its result came.
   */
  endedAt?: number | null;
  /**
   * What it launches, if it is a launch.
   */
  launch?: Launch | null;
  /**
   * The tool's own name, such as `Bash`.
   */
  name?: string | null;
  /**
   * What its result says of the work that it started. A call can complete while its child fails.
   */
  outcome?: Status | null;
  /**
   * Its output as untrusted text.
   */
  output?: string | null;
  /**
   * The gist of its input.
   */
  preview?: Preview | null;
  /**
   * Its input as the harness sent it.
   */
  rawInput?: unknown;
  /**
   * Its output as the harness sent it.
   */
  rawOutput?: unknown;
  /**
   * The last status that was reported.
   */
  status: ToolStatus;
  /**
   * Whether its child can be opened yet. Absent for other calls, and where the source never says.
   */
  subagentSessionReady?: boolean | null;
  /**
   * What the call does, in a line.
   */
  title?: string | null;
  /**
   * Unique within its agent.
   */
  toolCallId: string;
  /**
   * ACP's category: `read`, `edit`, `execute`, `search`, `fetch` and so on.
   */
  toolKind?: string | null;
}
/**
 * How to draw any control that opens a child. It never concerns an approval or inline rendering.
 */
export interface Detail {
  /**
   * Whether the control opens anything.
   */
  enabled: boolean;
  /**
   * The control's text or tooltip, in the reader's language.
   */
  label: string;
  /**
   * Why it does not.
   */
  reason?: DisabledReason | null;
}
/**
 * What a launch asks for.
 */
export interface Launch {
  /**
   * The child's type or role.
   */
  agentType?: string | null;
  /**
   * Whether the call returns while its child goes on. Once true it stays true.
   */
  background?: boolean;
  /**
   * The short description.
   */
  description?: string | null;
  /**
   * The task.
   */
  prompt?: string | null;
}
/**
 * A change to one file, as old and new text or as a patch.
 */
export interface Diff {
  /**
   * The text that replaces it.
   */
  newText?: string | null;
  /**
   * The text that is replaced. Absent for a new file.
   */
  oldText?: string | null;
  /**
   * The change as a unified diff, where the harness gives that.
   */
  patch?: string | null;
  /**
   * The file.
   */
  path: string;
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
   * The plan as Markdown, where the agent gave it so.
   */
  markdown?: string | null;
}
/**
 * One step of a plan.
 */
export interface PlanEntry {
  /**
   * What is to be done.
   */
  content: string;
  /**
   * `pending`, `in_progress`, `completed`, or another value as sent.
   */
  status: string;
}
/**
 * A request for permission, with all that a frontend needs to answer it.
 */
export interface Permission {
  /**
   * Who asks.
   */
  agentId: string;
  /**
   * The possible answers.
   */
  options: PermissionOption[];
  /**
   * Whether it still waits for an answer.
   */
  pending: boolean;
  /**
   * The JSON-RPC id to answer, a number or a string as it was sent.
   */
  requestId: unknown;
  /**
   * The chosen option, where the answer was seen.
   */
  selectedOptionId?: string | null;
  /**
   * What it is about, in a line.
   */
  title?: string | null;
  /**
   * The call that it is about.
   */
  toolCallId?: string | null;
}
/**
 * A possible answer to a request for permission.
 */
export interface PermissionOption {
  /**
   * `allow_once`, `allow_always`, `reject_once`, `reject_always`, or another value as sent.
   */
  kind: string;
  /**
   * The button's text.
   */
  name: string;
  /**
   * What to send back.
   */
  optionId: string;
}
/**
 * A notice or an error.
 */
export interface Notice {
  /**
   * Untrusted plain text.
   */
  text: string;
}
/**
 * What a status rests on.
 */
export interface Evidence {
  /**
   * When.
   */
  at?: number | null;
  /**
   * The error, or what the agent waits for.
   */
  message?: string | null;
  /**
   * Who said so.
   */
  source: Source;
}
/**
 * A launch that has no child, so that a tree without blocks can show "Creating…".
 */
export interface ChildlessLaunch {
  /**
   * The type that was asked for.
   */
  agentType?: string | null;
  /**
   * The description that was given.
   */
  description?: string | null;
  /**
   * Why it cannot be opened.
   */
  detail: Detail;
  /**
   * It is drawn before the child with this `order`, or last if there is none.
   */
  order: number;
  /**
   * What to call it: its description, else the start of its prompt, else its type or kind.
   */
  title: string;
  /**
   * The launching call.
   */
  toolCallId: string;
}
/**
 * An agent's answers for its descendants. Housekeeping is not counted.
 */
export interface Subtree {
  /**
   * Its descendants at any depth.
   */
  agents: number;
  /**
   * Who waits for a person, the agent itself included.
   *
   * Items: Names an agent within its session: the harness's on-disk id where that is known.
   */
  needsInput: string[];
  /**
   * Those of them that are running or waiting.
   */
  working: number;
}
/**
 * Tokens spent, each request counted once. The default is an exact zero.
 */
export interface Usage {
  /**
   * Answered requests.
   */
  apiCalls: number;
  /**
   * The same counts by model. Requests that name no model are under `unknown`.
   */
  byModel?: {
    [k: string]: Tokens;
  };
  /**
   * Input read from a cache.
   */
  cacheRead: number;
  /**
   * Input written to a cache.
   */
  cacheWrite: number;
  /**
   * How sure they are.
   */
  certainty: Certainty;
  /**
   * Input that was neither read from nor written to a cache.
   */
  input: number;
  /**
   * Output, reasoning included.
   */
  output: number;
}
/**
 * Token counts, with the same meaning for every harness.
 */
export interface Tokens {
  /**
   * Answered requests.
   */
  apiCalls: number;
  /**
   * Input read from a cache.
   */
  cacheRead: number;
  /**
   * Input written to a cache.
   */
  cacheWrite: number;
  /**
   * Input that was neither read from nor written to a cache.
   */
  input: number;
  /**
   * Output, reasoning included.
   */
  output: number;
}
/**
 * Facts about an agent. An absent field says nothing; the launch fills what no source says.
 */
export interface AgentInfo {
  /**
   * The harness's type or role.
   */
  agentType?: string | null;
  /**
   * Whether its parent goes on while it works. A foreground child ends with a cancelled parent.
   */
  background?: boolean | null;
  /**
   * Its working folder.
   */
  cwd?: string | null;
  /**
   * The short description.
   */
  description?: string | null;
  /**
   * Why it exists. A child is a subagent unless told otherwise.
   */
  kind?: AgentKind | null;
  /**
   * Its model, which is shown until a request names one.
   */
  model?: string | null;
  /**
   * A teammate's name or a nickname.
   */
  name?: string | null;
  /**
   * Its place among the children of one launch.
   */
  position?: number | null;
  /**
   * Whether its id is a stand-in. It then becomes one node with any other child of the same launch.
   */
  provisional?: boolean | null;
}
/**
 * A stretch of an agent's conversation. Patches with a higher `seq` keep it current.
 */
export interface BlockPage {
  /**
   * Whose conversation.
   */
  agentId: string;
  /**
   * The blocks, in order.
   */
  blocks: Block[];
  /**
   * The last patch that the page includes.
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
 * The strings of one language. English and Simplified Chinese are built in.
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
   * A BCP 47 tag.
   */
  language: string;
  /**
   * The strings by key. `{name}` marks a place for a value.
   */
  strings: {
    [k: string]: string;
  };
}
/**
 * What `tree --cursor --json` prints: a session, and where to go on from.
 */
export interface Checkpoint {
  /**
   * The root first, parents before children, siblings in launch order. Never empty.
   *
   * @minItems 1
   */
  agents: Agent[];
  /**
   * Opaque. Give it to `--since`.
   */
  cursor: string;
  /**
   * The root's working folder.
   */
  cwd?: string | null;
  /**
   * What could not be read.
   */
  diagnostics: Diagnostic[];
  /**
   * The files that any agent changed, sorted by path.
   */
  files?: ModifiedFile[];
  /**
   * `claude`, `codex`, `qwen`, an embedder's own name, or `acp` for a stream that does not say.
   */
  harness: string;
  /**
   * The harness's id of the session, which is also the root agent's id.
   */
  id: string;
  /**
   * Always 1. Later releases add fields and values without raising it.
   */
  schemaVersion: number;
  /**
   * The teams, sorted by name.
   */
  teams: Team[];
  /**
   * The harness's title, else the start of the first prompt.
   */
  title?: string | null;
}
/**
 * Something that could not be read. Everything around it still was.
 */
export interface Diagnostic {
  /**
   * How often it occurs in that file.
   */
  count: number;
  /**
   * The file that has it.
   */
  file?: string | null;
  /**
   * What sort of problem it is.
   */
  kind: DiagnosticKind;
  /**
   * The first line that has it, from 1.
   */
  line?: number | null;
  /**
   * The problem, in English.
   */
  message: string;
}
/**
 * A file that the session changed.
 */
export interface ModifiedFile {
  /**
   * Who changed it, in tree order.
   *
   * Items: Names an agent within its session: the harness's on-disk id where that is known.
   */
  agentIds: string[];
  /**
   * Relative to the session's working folder where inside it.
   */
  path: string;
}
/**
 * Named agents that share a task list and write to each other.
 */
export interface Team {
  /**
   * False once it is disbanded or its lead is gone.
   */
  active: boolean;
  /**
   * What it is for.
   */
  description?: string | null;
  /**
   * The name of the member who leads it.
   */
  lead?: string | null;
  /**
   * The lead first, then the others as they joined. Those who left stay listed.
   */
  members: Member[];
  /**
   * In order of time, each once.
   */
  messages: TeamMessage[];
  /**
   * Unique in the session.
   */
  name: string;
  /**
   * In numeric order of their ids.
   */
  tasks: Task[];
}
/**
 * One of a team.
 */
export interface Member {
  /**
   * The agent that has its conversation.
   */
  agentId?: string | null;
  /**
   * The harness's type or role.
   */
  agentType?: string | null;
  /**
   * Where it runs, such as `in-process` or `tmux`.
   */
  backend?: string | null;
  /**
   * Whether the team's own list no longer has it.
   */
  left?: boolean;
  /**
   * Its model.
   */
  model?: string | null;
  /**
   * Unique in the team.
   */
  name: string;
  /**
   * Its agent's status, where that agent is known.
   */
  status?: Status | null;
}
/**
 * What one member wrote to another.
 */
export interface TeamMessage {
  /**
   * When it was sent.
   */
  at?: number | null;
  /**
   * The sender's name.
   */
  from: string;
  /**
   * The message.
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
   * The ids of the tasks that must come first, completed ones included.
   */
  blockedBy: string[];
  /**
   * The longer text.
   */
  description?: string | null;
  /**
   * Unique in the team.
   */
  id: string;
  /**
   * The name of the member who has it.
   */
  owner?: string | null;
  /**
   * `pending`, `in_progress`, `completed`, or another value as the harness wrote it.
   */
  status: string;
  /**
   * What is to be done, in a line.
   */
  subject: string;
}
/**
 * Facts about the session. An absent field says nothing.
 */
export interface SessionInfo {
  /**
   * The harness's name.
   */
  harness?: string | null;
  /**
   * The harness's id of the session. Among equal ranks the first one stays.
   */
  id?: string | null;
  /**
   * The harness's title.
   */
  title?: string | null;
}
/**
 * Who launched an agent. The highest rank wins, and then the earliest launcher.
 */
export interface Link {
  /**
   * The parent's launching call.
   */
  call?: string | null;
  /**
   * The parent. Until it is known, the child hangs under the root.
   */
  parent: string;
}
/**
 * One source's word on an agent's turn.
 *
 * Each source's latest word counts. An outcome stands unless it is older than the latest turn, or than work that
 * another source saw. Among outcomes the highest rank wins, then `cancelled` over `failed` over `completed`.
 */
export interface StatusReport {
  /**
   * The error, or what the agent waits for.
   */
  message?: string | null;
  /**
   * The state.
   */
  status: Status;
}
/**
 * The state of a process. The latest one applied counts.
 */
export interface ProcessInfo {
  /**
   * If alive, it keeps quiet agents from being `lost`. If not, those with no activity after the event are `lost`.
   */
  alive: boolean;
  /**
   * When it started. It does not vouch for agents that fell silent before then.
   */
  since?: number | null;
}
/**
 * A text block, or a chunk of one.
 */
export interface TextUpdate {
  /**
   * Appends to the block with that key or, with no key, to the chunks just before.
   */
  chunk?: boolean;
  /**
   * It was copied from a parent or an origin.
   */
  inherited?: boolean;
  /**
   * Names the block within its agent and role, so that a repeat replaces it.
   */
  key?: string | null;
  /**
   * Who speaks.
   */
  role: Role;
  /**
   * The text. Empty text makes no block.
   */
  text: string;
}
/**
 * Creates or updates a tool call. An absent field keeps its value, null clears it, and a value replaces it whole.
 */
export interface ToolUpdate {
  /**
   * The new `output` extends the old.
   */
  chunk?: boolean;
  /**
   * The call was copied from a parent or an origin.
   */
  inherited?: boolean;
  /**
   * Makes the call a launch, and is merged field by field.
   */
  launch?: Launch | null;
  /**
   * The tool's own name.
   */
  name?: string | null;
  /**
   * What the result says of the work that the call started. It counts as a report on each child of the call.
   */
  outcome?: Status | null;
  /**
   * The output as text.
   */
  output?: string | null;
  /**
   * The gist of the input.
   */
  preview?: Preview | null;
  /**
   * The input as sent.
   */
  rawInput?: unknown;
  /**
   * The output as sent.
   */
  rawOutput?: unknown;
  /**
   * The status. Clearing it means `pending`.
   */
  status?: ToolStatus | null;
  /**
   * Latched into the call's flag.
   */
  subagentSessionReady?: boolean | null;
  /**
   * What the call does, in a line.
   */
  title?: string | null;
  /**
   * The call, within the event's agent.
   */
  toolCallId: string;
  /**
   * ACP's category.
   */
  toolKind?: string | null;
}
/**
 * What one request cost.
 *
 * Reports with the same id are one request, with the largest of each count. If two agents report it, it belongs to
 * the one nearer the root.
 */
export interface RequestUsage {
  /**
   * The model that answered.
   */
  model?: string | null;
  /**
   * The counts may be short. The agent's usage is a lower bound unless another report of the request is not.
   */
  partial?: boolean;
  /**
   * The same wherever the request is copied, and unique otherwise, across sessions too.
   */
  requestId: string;
  /**
   * The counts.
   */
  tokens: Tokens;
}
/**
 * Facts about a team. An absent field says nothing.
 */
export interface TeamInfo {
  /**
   * What it is for.
   */
  description?: string | null;
  /**
   * Whether it was deleted.
   */
  disbanded?: boolean | null;
  /**
   * The name of the member who leads it.
   */
  lead?: string | null;
  /**
   * The names on the team's own list at present. Any other member has left.
   */
  roster?: string[] | null;
  /**
   * The team's name.
   */
  team: string;
}
/**
 * Facts about a member. An absent field says nothing. The earliest event's time is when it joined.
 */
export interface MemberInfo {
  /**
   * The id or an alias of the agent that has its conversation.
   */
  agentId?: string | null;
  /**
   * The harness's type or role.
   */
  agentType?: string | null;
  /**
   * Where it runs.
   */
  backend?: string | null;
  /**
   * Its model.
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
 * A task as it stands. One with the status `deleted` is not listed.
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
 * One sighting of a message.
 *
 * Sender, inbox and recipient may each report it. It is listed as often as any one agent and source saw it, at
 * different times.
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
   * The message.
   */
  text: string;
  /**
   * The recipient's name.
   */
  to: string;
}
/**
 * A sign that the stream is alive.
 */
export interface Heartbeat {
  /**
   * The sender's clock.
   */
  at: number;
  /**
   * One line for each child that has started since the heartbeat before, with its description.
   */
  notices?: string[];
  /**
   * What to show while children work. It differs from the text before it.
   */
  text?: string | null;
  /**
   * How many children are at work.
   */
  working: number;
}
/**
 * Where one harness's hooks stand, or would after a dry run.
 */
export interface HookReport {
  /**
   * The files that were written, or would be.
   */
  changed: string[];
  /**
   * The command line that is installed.
   */
  command: string;
  /**
   * The events that it is installed for.
   */
  events: string[];
  /**
   * The harness's name.
   */
  harness: string;
  /**
   * The file with the hooks.
   */
  settingsFile: string;
  /**
   * How far they are installed.
   */
  state: HookState;
  /**
   * The file with their trust entries, for a harness that needs them.
   */
  trustFile?: string | null;
}
export interface HooksFailure {
  harness: string;
  /**
   * A sentence for people.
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
   * Each harness whose settings could not, and were left as they are.
   */
  failures: HooksFailure[];
  /**
   * Each harness whose settings could be used.
   */
  harnesses: HookReport[];
  /**
   * How many listeners are running.
   */
  listeners: number;
}
/**
 * Why the host refused a request.
 */
export interface HostError {
  /**
   * Why the agent cannot be opened.
   */
  detail?: Detail | null;
  /**
   * What went wrong, for programs.
   */
  error: HostErrorKind;
  /**
   * What went wrong, in English.
   */
  message: string;
}
/**
 * What `ls --json` prints.
 */
export interface Listing {
  /**
   * Whether there is a further page.
   */
  more: boolean;
  /**
   * Newest first.
   */
  sessions: SessionSummary[];
}
/**
 * One row of a list of sessions.
 */
export interface SessionSummary {
  /**
   * The harness's name.
   */
  harness: string;
  /**
   * What [`Bridge::find_id`] takes.
   */
  id: string;
  /**
   * The root's transcript. Absent in a live list for a session that only hooks or a proxy have told of.
   */
  path?: string | null;
  /**
   * The folder that it worked in.
   */
  project?: string | null;
  /**
   * The root's status.
   */
  status: Status;
  /**
   * That status in the reader's language.
   */
  statusLabel: string;
  /**
   * How many subagents it has, how many work, and who needs input.
   */
  subtree: Subtree;
  /**
   * The harness's title, else the start of the first prompt.
   */
  title?: string | null;
  /**
   * What all its agents spent.
   */
  totalUsage: Usage;
  /**
   * When its transcript was last written, which is what lists are sorted by.
   */
  updatedAt: number;
}
/**
 * One conversation with a harness, and every agent that worked for it.
 */
export interface Session {
  /**
   * The root first, parents before children, siblings in launch order. Never empty.
   *
   * @minItems 1
   */
  agents: Agent[];
  /**
   * The root's working folder.
   */
  cwd?: string | null;
  /**
   * What could not be read.
   */
  diagnostics: Diagnostic[];
  /**
   * The files that any agent changed, sorted by path.
   */
  files?: ModifiedFile[];
  /**
   * `claude`, `codex`, `qwen`, an embedder's own name, or `acp` for a stream that does not say.
   */
  harness: string;
  /**
   * The harness's id of the session, which is also the root agent's id.
   */
  id: string;
  /**
   * Always 1. Later releases add fields and values without raising it.
   */
  schemaVersion: number;
  /**
   * The teams, sorted by name.
   */
  teams: Team[];
  /**
   * The harness's title, else the start of the first prompt.
   */
  title?: string | null;
}
/**
 * Where a launch leads.
 */
export interface Resolution {
  /**
   * The agents to open: none while it is disabled.
   *
   * Items: Names an agent within its session: the harness's on-disk id where that is known.
   */
  childIds: string[];
  /**
   * Whether it can be opened, and why not.
   */
  detail: Detail;
  /**
   * The place of its block in the launching agent's conversation, where it has one.
   */
  index?: number | null;
}
/**
 * One page of a live list.
 */
export interface SessionPage {
  /**
   * Whether there is a further page.
   */
  more: boolean;
  /**
   * Newest first.
   */
  sessions: SessionRow[];
}
/**
 * A session in a live list.
 */
export interface SessionRow {
  /**
   * The harness's name.
   */
  harness: string;
  /**
   * What [`Bridge::find_id`] takes.
   */
  id: string;
  /**
   * The root's transcript. Absent in a live list for a session that only hooks or a proxy have told of.
   */
  path?: string | null;
  /**
   * The folder that it worked in.
   */
  project?: string | null;
  /**
   * Its children that are running or waiting, at any depth, in tree order and without blocks.
   */
  running: Agent[];
  /**
   * The root's status.
   */
  status: Status;
  /**
   * That status in the reader's language.
   */
  statusLabel: string;
  /**
   * How many subagents it has, how many work, and who needs input.
   */
  subtree: Subtree;
  /**
   * The harness's title, else the start of the first prompt.
   */
  title?: string | null;
  /**
   * What all its agents spent.
   */
  totalUsage: Usage;
  /**
   * When its transcript was last written, which is what lists are sorted by.
   */
  updatedAt: number;
}
/**
 * What one session spent.
 */
export interface SessionShare {
  /**
   * The harness's name.
   */
  harness: string;
  /**
   * The session's id, or the file's name for an agent whose session is gone.
   */
  id: string;
  /**
   * Its transcript.
   */
  path: string;
  /**
   * The folder that it worked in.
   */
  project?: string | null;
  /**
   * What subagents and teammates spent.
   */
  subagents: Usage;
  /**
   * All of them, housekeeping included.
   */
  total: Usage;
  /**
   * When its transcript was last written.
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
 * Some tokens, and the part of them that subagents and teammates spent.
 */
export interface Share {
  /**
   * What subagents and teammates spent.
   */
  subagents: Usage;
  /**
   * All of them, housekeeping included.
   */
  total: Usage;
}
/**
 * One team's tasks.
 */
export interface TaskList {
  /**
   * In numeric order of their ids.
   */
  tasks: Task[];
}
/**
 * The teams of the home.
 */
export interface TeamList {
  /**
   * Those of the newest session first.
   */
  teams: SessionTeam[];
}
/**
 * What `usage --json` prints. Each request is in it once.
 */
export interface UsageReport {
  /**
   * By the agents' types. Main agents are under `root`.
   */
  byAgentType: {
    [k: string]: Share;
  };
  /**
   * By local date, such as `2026-01-31`.
   */
  byDay: {
    [k: string]: Share;
  };
  /**
   * By model.
   */
  byModel: {
    [k: string]: Share;
  };
  /**
   * What could not be read.
   */
  diagnostics: Diagnostic[];
  /**
   * The sessions that spent anything, newest first.
   */
  sessions: SessionShare[];
  /**
   * What subagents and teammates spent.
   */
  subagents: Usage;
  /**
   * All of them, housekeeping included.
   */
  total: Usage;
}
