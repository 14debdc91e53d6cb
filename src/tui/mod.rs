//! The explorer: the screen's event loop.
//!
//! `app` is the state and the pure function that applies an input to it, and `view` draws that state.
//! The rest touches the world: `terminal` and `input` the terminal, `link` the pace of output, and
//! `errands` the files.

mod app;
mod browse;
mod errands;
mod input;
mod link;
mod terminal;
mod view;

use std::io;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, after, never, select, unbounded};
use crossterm::clipboard::CopyToClipboard;
use ratatui::buffer::Buffer;

pub use self::app::{App, Command, Input, Start};
pub use self::errands::Errand;
use self::errands::Errands;
use self::input::Signal;
use self::link::Link;
use self::terminal::Terminal;
use crate::engine::worker::Worker;
use crate::engine::{Pace, Run};
use crate::error::{Error, Result};
use crate::export::reason;
use crate::plot::Look;

#[derive(Clone, Debug)]
pub struct Options {
    pub threads: usize,
    /// The bytes that data, replicates and draws may take.
    pub memory: u64,
    pub pace: Pace,
    pub look: Look,
    pub mouse: bool,
    pub start: Start,
}

/// How long a run may keep the screen waiting before that is shown, and between reports of it.
const PATIENCE: Duration = Duration::from_millis(200);

/// Runs the explorer until the user quits, a signal ends it or the terminal goes away.
pub fn explore(run: Run, options: Options) -> Result<()> {
    let failure =
        |error: io::Error| Error::new(format!("cannot use the terminal: {}", reason(&error)));
    let (sender, signals) = unbounded();
    let mut worker = Worker::start(options.threads, options.memory)?;
    let app = App::new(run, options.pace, options.look, options.start);
    worker.order(app.order());
    input::watch_signals(sender.clone()).map_err(failure)?;
    let ender = sender.clone();
    let terminal =
        Terminal::enter(options.mouse, move || _ = ender.send(Signal::End)).map_err(failure)?;
    input::watch_keys(sender.clone()).map_err(failure)?;
    let errands = Errands::start(sender, options.memory).map_err(failure)?;
    let mut explorer = Explorer {
        link: Link::new(terminal::size()),
        app,
        worker,
        terminal,
        errands,
        signals,
        has_asked: false,
        change: Change::Urgent,
        waiting_since: None,
    };
    explorer.errands.watch(explorer.app.lesson_path());
    // A write fails when the terminal has gone, and then there is nobody to tell.
    if explorer.run().is_ok() {
        if explorer.terminal.has_seen_panic() {
            std::panic::resume_unwind(Box::new(()));
        }
        explorer.link.drain(&explorer.signals);
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    None,
    /// Can wait for the next frame.
    Routine,
    /// The answer to a key.
    Urgent,
}

struct Explorer {
    app: App,
    worker: Worker,
    terminal: Terminal,
    link: Link,
    errands: Errands,
    signals: Receiver<Signal>,
    /// Whether the worker owes an update.
    has_asked: bool,
    /// What has happened since the last frame.
    change: Change,
    waiting_since: Option<Instant>,
}

impl Explorer {
    fn run(&mut self) -> io::Result<()> {
        loop {
            self.worker.order(self.app.order());
            let until_free = self.draw()?;
            let since = self.waiting_since.unwrap_or_else(Instant::now);
            self.waiting_since = self.app.is_waiting().then_some(since);
            let timer = |wait: Option<Duration>| wait.map_or_else(never, after);
            let patience = self.waiting_since.map(|since| PATIENCE.saturating_sub(since.elapsed()));
            let signal = select! {
                recv(self.signals) -> signal => signal.unwrap_or(Signal::End),
                recv(self.worker.updates()) -> update => {
                    self.has_asked = false;
                    update.map_or(Signal::End, |update| Signal::Input(Input::Update(update.into())))
                }
                recv(timer(patience)) -> _ => {
                    self.waiting_since = None;
                    Signal::Input(Input::Waiting(self.worker.progress()))
                }
                recv(timer(until_free)) -> _ => continue,
            };
            // Keys that came together get one frame.
            let mut next = Some(signal);
            while let Some(signal) = next {
                if !self.take(signal)? {
                    return Ok(());
                }
                next = self.signals.try_recv().ok();
            }
        }
    }

    /// Sends what the link has room for, and returns how long until it has room for what is left.
    fn draw(&mut self) -> io::Result<Option<Duration>> {
        let is_urgent = self.change == Change::Urgent;
        if self.link.wait(is_urgent).is_zero() {
            if self.change != Change::None {
                let mut frame = Buffer::empty(self.link.area());
                self.app.draw(&mut frame);
                self.link.show(frame);
                self.change = Change::None;
            }
            self.link.send(is_urgent)?;
        }
        let is_idle = self.change == Change::None && self.link.is_empty();
        let wait = self.link.wait(self.change == Change::Urgent);
        if is_idle && !self.has_asked && wait.is_zero() {
            self.worker.want_update();
            self.has_asked = true;
        }
        Ok((!is_idle || !self.has_asked).then_some(wait))
    }

    /// Returns whether to go on.
    fn take(&mut self, signal: Signal) -> io::Result<bool> {
        match signal {
            Signal::End => return Ok(false),
            Signal::Receipt => self.link.receipt(),
            Signal::Resize => self.repaint(),
            Signal::Suspend => {
                self.link.drain(&self.signals);
                self.terminal.suspend()?;
            }
            Signal::Resume => {
                self.terminal.resume()?;
                self.repaint();
            }
            Signal::Input(input) => {
                let is_key = matches!(input, Input::Terminal(_));
                self.change =
                    self.change.max(if is_key { Change::Urgent } else { Change::Routine });
                for command in self.app.handle(input) {
                    if !self.obey(command)? {
                        return Ok(false);
                    }
                }
                self.errands.watch(self.app.lesson_path());
            }
        }
        Ok(true)
    }

    fn obey(&mut self, command: Command) -> io::Result<bool> {
        match command {
            Command::Quit => return Ok(false),
            Command::Suspend => return self.take(Signal::Suspend),
            Command::Repaint => self.repaint(),
            Command::DrawSeed => return self.take(Signal::Input(Input::Seed(Run::fresh_seed()))),
            Command::Copy(text) => terminal::send(CopyToClipboard::to_clipboard_from(text))?,
            Command::Errand(errand) => self.errands.run(*errand),
        }
        Ok(true)
    }

    fn repaint(&mut self) {
        self.link.reset(terminal::size());
        self.change = Change::Urgent;
    }
}
