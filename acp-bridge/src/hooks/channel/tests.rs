//! Tests of senders against a listener that accepts no connection, as a hung one does.

use std::io::Read;
use std::sync::mpsc;
use std::time::Duration;

use futures::{FutureExt, StreamExt};
use offshoot_sdk::limits::MAX_SPOOL_BYTES;

use super::endpoint::Acceptor;
use super::queue::DeliveryQueue;
use super::receiver::Receiver;
use super::registry::{self, Registration};
use super::spool::{self, Spool};
use super::{Sender, endpoint};
use crate::Home;
use crate::hooks::Delivery;

struct HungListener {
    registration: Registration,
    acceptor: Acceptor,
    home: Home,
    _folder: tempfile::TempDir,
}

impl HungListener {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path());
        let (registration, acceptor) = Registration::open(&registry::folder(&home).unwrap()).unwrap();
        Self { registration, acceptor, home, _folder: folder }
    }

    fn send(&self, payload: &str) -> usize {
        Sender::new(&self.home).send(&Delivery::hook("claude", payload))
    }

    fn spool(&self) -> Spool {
        Spool::of(&self.registration.path)
    }

    /// Reads everything that has been sent so far.
    fn resume(&self) -> Vec<Delivery> {
        let (queue, mut deliveries) = DeliveryQueue::new();
        let receiver = Receiver::new(queue, self.spool());
        while let Some(stream) = self.acceptor.accept(Duration::ZERO).unwrap() {
            receiver.read_connection(stream, mpsc::channel().0);
        }
        receiver.read_spool_before(&spool::new_connection_id());
        std::iter::from_fn(|| deliveries.next().now_or_never()?).collect()
    }
}

fn payloads(deliveries: &[Delivery]) -> Vec<&str> {
    deliveries.iter().map(|delivery| str::from_utf8(delivery.payload()).unwrap()).collect()
}

#[test]
fn what_does_not_fit_in_the_socket_arrives_later_and_in_order() {
    let listener = HungListener::new();
    let large = "x".repeat(8 << 20);
    assert_eq!(["first", &large, "last"].map(|payload| listener.send(payload)), [1, 0, 1]);
    assert!(payloads(&listener.resume()) == ["first", &large, "last"]);
    assert_eq!(listener.registration.path.with_extension(spool::EXTENSION).read_dir().unwrap().count(), 0);
}

/// On Windows a hung listener has no room after one connection. Here its backlog has to be filled first.
#[test]
fn a_sender_that_cannot_connect_does_not_wait_and_keeps_its_place() {
    let listener = HungListener::new();
    let mut sent = Vec::new();
    loop {
        sent.push(sent.len().to_string());
        if listener.send(sent.last().unwrap()) == 0 {
            break;
        }
    }
    // Accepting a connection makes room for one more, which has to arrive after the spooled delivery.
    drop(listener.acceptor.accept(Duration::ZERO).unwrap());
    sent.push("last".to_owned());
    assert_eq!(listener.send("last"), 1);
    assert_eq!(payloads(&listener.resume()), sent[1..]);
}

#[test]
fn a_full_spool_is_a_counted_loss_that_names_its_session() {
    let listener = HungListener::new();
    let folder = listener.registration.path.with_extension(spool::EXTENSION);
    std::fs::write(folder.join(format!("other.{MAX_SPOOL_BYTES}.rest")), "").unwrap();
    listener.send(&format!(r#"{{"session_id": "s", "output": "{}"}}"#, "x".repeat(8 << 20)));
    let [notice] = &listener.resume()[..] else { panic!() };
    assert_eq!((notice.loss().is_some(), notice.trimmed_payload()), (true, &br#"{"session_id":"s"}"#[..]));
    assert_eq!([listener.spool().take_losses(), listener.spool().take_losses()], [Some(1), None]);
}

#[test]
fn a_listener_of_the_first_release_gets_nothing_but_frames() {
    let listener = HungListener::new();
    listener.spool().remove();
    let mut sender = Sender::new(&listener.home);
    sender.send(&Delivery::hook("claude", "{").incomplete());
    sender.send(&Delivery::hook("claude", "{}"));
    drop(sender);
    let mut bytes = Vec::new();
    listener.acceptor.accept(Duration::ZERO).unwrap().unwrap().read_to_end(&mut bytes).unwrap();
    assert_eq!(Delivery::read(&mut &bytes[..]).unwrap().payload(), b"{}");
}

#[test]
fn a_sender_of_the_first_release_is_heard() {
    let listener = HungListener::new();
    let frame = Delivery::hook("claude", "{}").encode(std::time::SystemTime::now().into()).unwrap();
    std::io::Write::write_all(&mut endpoint::connect(&listener.registration.path).unwrap(), &frame).unwrap();
    assert_eq!(payloads(&listener.resume()), ["{}"]);
}
