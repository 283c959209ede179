//! Whether text that arrives between turns starts a new one.

use offshoot_sdk::Status;

use super::Frontend;

#[test]
fn a_greeting_starts_no_turn() {
    let mut frontend = Frontend::new(1);
    frontend.say("s", "Welcome");
    assert_eq!((frontend.root().status, frontend.root().turns.len()), (Status::Completed, 0));
    assert_eq!(frontend.texts("s"), ["Welcome"]);
}

#[test]
fn text_just_after_the_response_does_not_restart_the_turn() {
    for (reason, status) in [("end_turn", Status::Completed), ("cancelled", Status::Cancelled)] {
        let mut frontend = Frontend::prompted(1);
        frontend.stop(2, reason);
        frontend.say("s", "Late");
        assert_eq!((frontend.root().status, frontend.root().turns.len()), (status, 1));
        assert_eq!(frontend.texts("s"), ["Go", "Late"]);
    }
}

#[test]
fn a_turn_that_the_agent_began_does_not_last_until_the_next_prompt() {
    let mut frontend = Frontend::prompted(1);
    frontend.stop(2, "end_turn");
    frontend.seconds += 60;
    frontend.say("s", "The build ");
    frontend.say("s", "has ended");
    frontend.seconds += 300;
    frontend.prompt(3, "s", "Good");
    frontend.stop(3, "end_turn");
    assert_eq!((frontend.root().turns.len(), frontend.root().worked_ms), (3, Some(3000)));
}

#[test]
fn the_reply_to_a_queued_prompt_starts_a_turn_at_once() {
    let mut frontend = Frontend::prompted(1);
    frontend.prompt(3, "s", "Then this");
    frontend.stop(2, "end_turn");
    frontend.say("s", "On it");
    assert_eq!((frontend.root().status, frontend.root().turns.len()), (Status::Running, 2));
}
