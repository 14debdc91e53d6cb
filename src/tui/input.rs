//! Keys and signals, each on a thread that is never joined.
//!
//! On Unix the keys are read here and parsed by terminput. Crossterm's reader would swallow the
//! terminal's receipts (see `link`), and spins after a hang-up.

use std::{io, thread};

use crossbeam_channel::Sender;

use super::Input;

#[cfg_attr(not(unix), expect(dead_code, reason = "only Unix has receipts and job control"))]
pub enum Signal {
    Input(Input),
    /// The terminal has shown all that was sent before one request for a receipt.
    Receipt,
    Resize,
    Suspend,
    Resume,
    /// A signal to end, or the terminal has gone.
    End,
}

#[cfg(unix)]
pub fn watch_signals(sender: Sender<Signal>) -> io::Result<()> {
    use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGWINCH};
    let watched = [SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGWINCH];
    let mut signals = signal_hook::iterator::Signals::new(watched)?;
    let meaning = |signal| match signal {
        SIGWINCH => Signal::Resize,
        SIGTSTP => Signal::Suspend,
        SIGCONT => Signal::Resume,
        _ => Signal::End,
    };
    let relay = move || signals.forever().try_for_each(|signal| sender.send(meaning(signal)).ok());
    thread::Builder::new().spawn(relay).map(drop)
}

/// Standard input may be a pipe of data, so keys come from the terminal itself.
#[cfg(unix)]
pub fn watch_keys(sender: Sender<Signal>) -> io::Result<()> {
    use std::io::{IsTerminal, Read};
    let mut terminal: Box<dyn Read + Send> = if io::stdin().is_terminal() {
        Box::new(io::stdin())
    } else {
        Box::new(std::fs::File::open("/dev/tty")?)
    };
    let relay = move || {
        let (mut chunk, mut unread) = ([0; 4096], Vec::new());
        loop {
            match terminal.read(&mut chunk) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Ok(0) | Err(_) => return sender.send(Signal::End).ok(),
                Ok(count) => unread.extend(&chunk[..count]),
            }
            while let Some((length, signal)) = parse(&unread) {
                unread.drain(..length);
                signal.map_or(Some(()), |signal| sender.send(signal).ok())?;
            }
        }
    };
    thread::Builder::new().spawn(relay).map(drop)
}

/// The length of the first whole sequence, and what it means if it is known.
#[cfg(unix)]
fn parse(bytes: &[u8]) -> Option<(usize, Option<Signal>)> {
    const RECEIPT: &[u8] = b"\x1b[0n";
    if bytes.starts_with(RECEIPT) {
        return Some((RECEIPT.len(), Some(Signal::Receipt)));
    }
    // Escape is a key of its own unless it opens a sequence. No key here uses Alt.
    let least = if matches!(bytes, [0x1b, b'[' | b'O', ..]) { 2 } else { 1 };
    (least..=bytes.len()).find_map(|length| {
        let event = terminput::Event::parse_from(&bytes[..length]).transpose()?.ok();
        let event = event.and_then(|event| terminput_crossterm::to_crossterm(event).ok());
        Some((length, event.map(|event| Signal::Input(Input::Terminal(event)))))
    })
}

#[cfg(not(unix))]
pub fn watch_signals(_: Sender<Signal>) -> io::Result<()> {
    Ok(())
}

#[cfg(not(unix))]
pub fn watch_keys(sender: Sender<Signal>) -> io::Result<()> {
    use crossterm::event::{Event, read};
    let relay = move || {
        while let Ok(event) = read() {
            let is_resize = matches!(event, Event::Resize(..));
            let signal =
                if is_resize { Signal::Resize } else { Signal::Input(Input::Terminal(event)) };
            sender.send(signal).ok()?;
        }
        sender.send(Signal::End).ok()
    };
    thread::Builder::new().spawn(relay).map(drop)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn keys_and_receipts_are_told_apart_however_they_arrive() {
        let (mut bytes, mut seen) = ("\x1b\x1b[0n\x1b[A身\x1bq\x1b[6".as_bytes(), Vec::new());
        while let Some((length, signal)) = parse(bytes) {
            seen.push(match signal {
                Some(Signal::Input(Input::Terminal(event))) => {
                    event.as_key_event().unwrap().code.to_string()
                }
                _ => "receipt".to_owned(),
            });
            bytes = &bytes[length..];
        }
        assert_eq!(seen, ["Esc", "receipt", "Up", "身", "Esc", "q"]);
        assert_eq!(bytes, b"\x1b[6");
    }
}
