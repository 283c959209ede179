//! Fuzzes the editor that installs hooks into a harness's settings. A second install must change nothing, and an
//! uninstall must succeed. A line of `---` separates the settings from the file that has their trust entries.
#![no_main]

use offshoot_acp_bridge::hooks::{HookCommand, HookState, Installer};
use offshoot_acp_bridge::{Bridge, Home};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (settings, trust) = text.split_once("\n---\n").unwrap_or((text, ""));
    let command = HookCommand::new("offshoot", "/opt/offshoot").arg("hook");
    let installer = Installer::new(&Bridge::new(Home::at("/nowhere")), command);
    for harness in ["claude", "codex"] {
        let editor = installer.editor(harness).unwrap();
        let Ok(once) = editor.install(settings, trust) else { continue };
        let twice = editor.install(&once.settings, &once.trust).expect("it reads what it wrote");
        assert_eq!((&once.settings, &once.trust), (&twice.settings, &twice.trust), "a second install changes nothing");
        let removed = editor.uninstall(&once.settings, &once.trust).expect("it removes what it wrote");
        assert_ne!(editor.state(&removed.settings, &removed.trust).unwrap(), HookState::Installed);
    }
});
