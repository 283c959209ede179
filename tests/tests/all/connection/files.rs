//! Which files a call changed, and what each of its diffs does.

use offshoot_sdk::{DiagnosticKind, Diff, DiffOperation, Preview, ToolStatus};
use serde_json::{Value, json};

use super::Frontend;

fn diff(path: &str) -> Value {
    json!({"type": "diff", "path": path, "oldText": "a", "newText": "b"})
}

fn locations(paths: &[&str]) -> Value {
    paths.iter().map(|path| json!({"path": path})).collect()
}

impl Frontend {
    fn diffs(&mut self) -> Vec<Diff> {
        match self.tool("c").preview {
            Some(Preview::Diff { diffs }) => diffs,
            other => panic!("{other:?}"),
        }
    }
}

#[test]
fn changed_files_follow_the_kind_the_locations_and_the_diffs() {
    let upload = json!({"path": "/a", "content": "x"});
    let done = json!({"status": "completed"});
    let changes = json!([
        {"operation": "move", "oldPath": "/a", "path": "/b"},
        {"operation": "copy", "oldPath": "/source", "path": "/c"},
        {"operation": "delete", "path": "/d"},
    ]);
    let listed = json!({"kind": "edit", "content": [{"type": "diff", "changes": changes}]});
    let cases: [(Vec<Value>, &[&str]); 12] = [
        (vec![json!({"kind": "delete", "locations": locations(&["/a"])})], &["/a"]),
        (vec![json!({"kind": "move", "locations": locations(&["/a", "/b"])})], &["/a", "/b"]),
        (vec![json!({"kind": "edit"}), json!({"locations": locations(&["/a", "/b"])})], &["/a", "/b"]),
        (vec![json!({"locations": locations(&["/a"])}), json!({"kind": "edit"})], &["/a"]),
        (vec![json!({"kind": "edit", "rawInput": upload})], &["/a"]),
        (vec![json!({"kind": "edit"}), done.clone(), json!({"content": [diff("/a")]})], &["/a"]),
        (vec![json!({"content": [diff("/a")]}), json!({"content": []})], &["/a"]),
        (vec![listed, json!({"locations": locations(&["/source"])})], &["/a", "/b", "/c", "/d"]),
        (vec![json!({"kind": "other", "rawInput": upload, "locations": locations(&["/a"])})], &[]),
        (vec![json!({"rawInput": upload})], &[]),
        (vec![json!({"kind": "read", "content": [diff("/a")]})], &[]),
        (vec![json!({"kind": "edit", "locations": locations(&["/a"])}), json!({"kind": "search"})], &[]),
    ];
    for (updates, expected) in cases {
        let mut frontend = Frontend::prompted(1);
        for update in updates.iter().chain([&done]) {
            frontend.call("c", update.clone());
        }
        assert_eq!(frontend.root().files_modified, expected, "{updates:?}");
    }
}

#[test]
fn appended_diffs_add_up_within_a_limit() {
    let mut frontend = Frontend::prompted(2);
    frontend.call("c", json!({"content": [diff("/0")]}));
    for number in 1..300 {
        frontend.update("tool_call_content_chunk", json!({"toolCallId": "c", "content": diff(&format!("/{number}"))}));
    }
    frontend.call("c", json!({"status": "completed", "locations": locations(&["/0"])}));
    assert_eq!((frontend.diffs().len(), frontend.root().files_modified.len()), (256, 300));
    assert_eq!(frontend.session("s").diagnostics[0].kind, DiagnosticKind::Limit);
}

#[test]
fn an_edit_that_completes_after_a_cancel_counts() {
    let mut frontend = Frontend::prompted(1);
    frontend.call("c", json!({"title": "Edit", "content": [diff("/a")]}));
    frontend.cancel();
    assert!(frontend.root().files_modified.is_empty());
    frontend.call("c", json!({"status": "completed"}));
    frontend.stop(2, "cancelled");
    assert_eq!((frontend.tool("c").status, frontend.root().files_modified), (ToolStatus::Completed, vec!["/a".into()]));
}

#[test]
fn a_diff_states_its_operation() {
    let new = json!({"type": "diff", "path": "/a", "newText": "b"});
    let emptied = json!({"type": "diff", "path": "/a", "oldText": "a", "newText": ""});
    let of_codex = json!({"type": "diff", "path": "/a", "oldText": "a", "newText": "", "_meta": {"kind": "delete"}});
    let of_qwen = json!({"type": "diff", "path": "/a", "oldText": "", "newText": "b"});
    let overwrote = json!({"claudeCode": {"toolResponse": {"type": "update"}}});
    let moved = json!({"type": "diff", "changes": [{"operation": "move", "oldPath": "/old", "path": "/a"}]});
    for (update, operation) in [
        (json!({"content": [new]}), DiffOperation::Add),
        (json!({"content": [emptied]}), DiffOperation::Modify),
        (json!({"content": [emptied], "kind": "delete"}), DiffOperation::Delete),
        (json!({"content": [of_codex]}), DiffOperation::Delete),
        (json!({"content": [of_qwen], "_meta": {"toolName": "write_file"}}), DiffOperation::Add),
        (json!({"content": [new], "_meta": overwrote}), DiffOperation::Modify),
        (json!({"content": [moved]}), DiffOperation::Move),
    ] {
        let mut frontend = Frontend::prompted(1);
        frontend.call("c", update);
        let diff = frontend.diffs().remove(0);
        assert_eq!(diff.operation, Some(operation));
        assert_eq!(diff.old_path.as_deref(), (operation == DiffOperation::Move).then_some("/old"));
    }
}
