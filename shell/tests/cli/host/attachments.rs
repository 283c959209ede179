//! Tests of the route that serves the content of large attachments.

use offshoot_acp_bridge::Home;
use offshoot_acp_bridge::hooks::AcpTap;
use serde_json::json;

use super::client::{TestHost, eventually};
use crate::support::Sandbox;

#[test]
fn only_passive_content_is_served_under_its_own_type() {
    let download = ("application/octet-stream", "attachment");
    // The stated type, three letters in base64, the same letters decoded, and the expected headers.
    let cases = [
        ("image/png", "YWFh", "aaa", ("image/png", "inline")),
        ("Audio/WAV; rate=8000", "YmJi\n", "bbb", ("audio/wav", "inline")),
        ("image/svg+xml", "Y2Nj", "ccc", download),
        ("text/html", "ZGRk", "ddd", download),
        ("image/png\r\nSet-Cookie: a=b", "ZWVl", "eee", download),
    ];
    let sandbox = Sandbox::new();
    let host = TestHost::new(&sandbox, &[]);
    let images = cases.map(|(kind, data, ..)| json!({"type": "image", "mimeType": kind, "data": data.repeat(5000)}));
    let prompt = json!({"id": 1, "method": "session/prompt", "params": {"sessionId": "p1", "prompt": images}});
    let mut tap = AcpTap::new(&Home::at(sandbox.home()));
    tap.client_sent(prompt.to_string().as_bytes());
    let attachments = eventually("the prompt", || {
        tap.flush();
        let page = host.get("/api/sessions/p1/agents/root/blocks", &[]).json();
        page["blocks"][0]["attachments"].as_array().filter(|all| all.len() == cases.len()).cloned()
    });
    for (attachment, (_, _, letters, (media_type, disposition))) in attachments.iter().zip(cases) {
        assert!(attachment["data"].is_null());
        let path = format!("/api/sessions/p1/attachments/{}", attachment["dataId"].as_str().unwrap());
        assert_eq!(host.get(&path, &[("Authorization", "")]).status, 401);
        let response = host.get(&path, &[]);
        let headers =
            ["content-type", "content-disposition", "x-content-type-options"].map(|name| response.header(name));
        assert_eq!(headers, [media_type, disposition, "nosniff"].map(Some));
        assert_eq!(response.text(), letters.repeat(5000));
    }
    assert_eq!(host.get("/api/sessions/p1/attachments/other", &[]).status_and_error(), "404 notFound");
}
