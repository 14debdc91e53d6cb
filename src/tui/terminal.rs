//! Taking the terminal over, and giving it back on quit, panic and Ctrl-Z.
//!
//! Ratatui's own guard prints when it fails, which panics on a dead terminal. This one ignores errors.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use crossterm::cursor::{Hide, Show};
use crossterm::event::{
    DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture,
};
use crossterm::style::{Attribute, SetAttribute};
use crossterm::terminal::{
    DisableLineWrap, EnableLineWrap, EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode,
    enable_raw_mode,
};
use crossterm::{Command, execute};
use ratatui::layout::Rect;

/// Whether the explorer has the screen. Once a panic has taken it away, nothing more is drawn.
static IS_TAKEN: AtomicBool = AtomicBool::new(false);

/// Leaves clicks and the wheel, but stops the report of every move, which would flood a slow link.
const CLICKS_ONLY: &[u8] = b"\x1b[?1003l\x1b[?1002l\x1b[?1000h";

pub struct Terminal {
    mouse: bool,
}

impl Terminal {
    /// A panic on any thread restores the terminal, is reported, and then calls `end`.
    pub fn enter(mouse: bool, end: impl Fn() + Send + Sync + 'static) -> io::Result<Self> {
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            restore();
            report(panic);
            end();
        }));
        let terminal = Self { mouse };
        terminal.resume().map(|()| terminal)
    }

    pub fn has_seen_panic(&self) -> bool {
        !IS_TAKEN.load(SeqCst)
    }

    pub fn resume(&self) -> io::Result<()> {
        // After a SIGSTOP the shell has changed the mode that crossterm believes it is in.
        disable_raw_mode()?;
        enable_raw_mode()?;
        IS_TAKEN.store(true, SeqCst);
        execute!(io::stdout(), EnterAlternateScreen, Hide, DisableLineWrap)?;
        // Not every Windows console has this.
        send(EnableBracketedPaste).ok();
        if self.mouse {
            send(EnableMouseCapture)?;
            write(CLICKS_ONLY)?;
        }
        Ok(())
    }

    /// Stops the whole job, as Ctrl-Z would have. `fg` then sends the signal to resume.
    #[cfg(unix)]
    pub fn suspend(&self) -> io::Result<()> {
        use rustix::process::{Signal, getpgrp, getsid, kill_current_process_group};
        // With no shell in charge of the job, nobody could resume it.
        if getsid(None)? != getpgrp() {
            restore();
            kill_current_process_group(Signal::STOP)?;
            self.resume()?;
        }
        Ok(())
    }

    #[cfg(not(unix))]
    pub fn suspend(&self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        restore();
    }
}

fn restore() {
    let mut out = io::stdout().lock();
    if IS_TAKEN.swap(false, SeqCst) {
        execute!(out, DisableMouseCapture).ok();
        execute!(out, DisableBracketedPaste).ok();
        execute!(out, SetAttribute(Attribute::Reset), EnableLineWrap, LeaveAlternateScreen, Show)
            .ok();
        disable_raw_mode().ok();
    }
}

pub fn send(command: impl Command) -> io::Result<()> {
    execute!(io::stdout(), command)
}

pub fn write(bytes: &[u8]) -> io::Result<()> {
    let mut out = io::stdout().lock();
    if IS_TAKEN.load(SeqCst) { out.write_all(bytes).and_then(|()| out.flush()) } else { Ok(()) }
}

/// 80 by 24 for a terminal that does not say.
pub fn size() -> Rect {
    let size = crossterm::terminal::size().ok().filter(|size| size.0 > 0 && size.1 > 0);
    let (columns, rows) = size.unwrap_or((80, 24));
    Rect::new(0, 0, columns.min(1000), rows.min(500))
}
