//! Tests of the host's route that serves an export.

use offshoot_acp_bridge::Home;
use offshoot_acp_bridge::hooks::AcpTap;
use serde_json::json;

use super::{FORMATS, home};
use crate::host::client::{TestHost, eventually};
use crate::support::Sandbox;

#[test]
fn a_download_is_what_the_command_writes() {
    let sandbox = home();
    let host = TestHost::new(&sandbox, &[]);
    let options: [(&str, &[&str]); 2] =
        [("", &[]), ("&content=false&lang=zh-CN", &["--no-content", "--lang", "zh-CN"])];
    for format in FORMATS {
        for (query, flags) in options {
            let response = host.get(&format!("/api/sessions/s2/export?format={format}{query}"), &[]);
            let disposition = response.header("content-disposition").unwrap();
            assert!(disposition.starts_with("attachment; filename=\"offshoot-session."), "{disposition}");
            assert_eq!(response.header("x-content-type-options"), Some("nosniff"));
            let written = sandbox.text(&[&["export", "s2", "--format", format], flags].concat(), "");
            assert!(response.text() == written, "{format}{query}");
        }
    }
}

#[test]
fn a_wrong_request_gets_an_error() {
    let sandbox = home();
    let host = TestHost::new(&sandbox, &[]);
    let error = |path: &str| host.get(&format!("/api/sessions/{path}"), &[]).status_and_error();
    assert_eq!(error("s2/export"), "400 badRequest");
    assert_eq!(error("s2/export?format=pdf"), "400 badRequest");
    // A wrong value must not lead to a download that has the content.
    assert_eq!(error("s2/export?format=json&content=no"), "400 badRequest");
    assert_eq!(error("unknown/export?format=json"), "404 notFound");
    assert_eq!(host.get("/api/sessions/s2/export?format=json", &[("Authorization", "")]).status, 401);
}

#[test]
fn a_session_that_has_no_file_is_exported_as_the_host_has_it() {
    let sandbox = Sandbox::new();
    let host = TestHost::new(&sandbox, &[]);
    let params = json!({"sessionId": "p1", "prompt": [{"type": "text", "text": "Hello"}]});
    let mut tap = AcpTap::new(&Home::at(sandbox.home()));
    tap.client_sent(json!({"id": 1, "method": "session/prompt", "params": params}).to_string().as_bytes());
    let export = eventually("the prompt", || {
        tap.flush();
        let export = host.get("/api/sessions/p1/export?format=json", &[]).json();
        (export["agents"][0]["blocks"][0]["text"] == "Hello").then_some(export)
    });
    assert!(export["asOf"].is_number());
}
