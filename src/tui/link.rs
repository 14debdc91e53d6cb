//! Output paced to what the terminal can take.
//!
//! The buffers between a program and a distant terminal hold many seconds of frames, and a write
//! blocks only when they are full. So each write ends with a status request, whose answer is the
//! receipt for it. Animation waits for the receipt, and on a slow link goes out a few cells at a
//! time, so that the answer to a key never has much ahead of it.

use std::collections::VecDeque;
use std::io;
use std::time::{Duration, Instant};

use crossbeam_channel::Receiver;
use ratatui::backend::{Backend, ClearType, CrosstermBackend};
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};

use super::input::Signal;
use super::terminal;

const FRAME: Duration = Duration::from_millis(34);
/// Bytes per second for each cell of the screen, which is 30 kB/s at 80 by 24.
const BANDWIDTH: f64 = 15.6;
/// The share of that where no receipts come from the far end, so that the link may be slow.
const BLIND_SHARE: f64 = 0.2;
/// The bytes of an answer to a key that hold no later frame back.
const TRIFLE: usize = 400;
/// The longest that a write should spend on the link.
const TRANSIT: Duration = Duration::from_millis(70);
const REQUEST_RECEIPT: &[u8] = b"\x1b[5n";

pub struct Link {
    /// What the terminal will show once `unsent` has gone.
    frame: Buffer,
    unsent: VecDeque<Position>,
    must_clear: bool,
    /// When each write that has no receipt yet was made.
    in_flight: VecDeque<Instant>,
    /// The quickest receipt so far.
    round_trip: Option<Duration>,
    /// Whether to ask for receipts, which stops if the first never comes.
    asks: bool,
    /// The most cells in a write.
    portion: usize,
    next_frame: Instant,
}

/// Over SSH, tmux and screen would give the receipts themselves, from this side of the link.
fn is_relayed() -> bool {
    let is_set = |name| std::env::var_os(name).is_some();
    is_set("SSH_CONNECTION") && (is_set("TMUX") || is_set("STY"))
}

impl Link {
    pub fn new(area: Rect) -> Self {
        Self {
            frame: Buffer::empty(area),
            unsent: VecDeque::new(),
            must_clear: true,
            in_flight: VecDeque::new(),
            round_trip: None,
            asks: cfg!(unix) && !is_relayed(),
            portion: 150,
            next_frame: Instant::now(),
        }
    }

    pub fn area(&self) -> Rect {
        self.frame.area
    }

    pub fn is_empty(&self) -> bool {
        self.unsent.is_empty()
    }

    /// Forgets what the terminal shows.
    pub fn reset(&mut self, area: Rect) {
        (self.frame, self.unsent, self.must_clear) = (Buffer::empty(area), VecDeque::new(), true);
    }

    /// Replaces the frame. Cells of the last one that were never sent count as unknown.
    pub fn show(&mut self, frame: Buffer) {
        for position in self.unsent.drain(..) {
            self.frame[position].set_symbol("\u{fffd}");
        }
        self.unsent.extend(self.frame.diff(&frame).iter().map(|&(x, y, _)| Position { x, y }));
        self.frame = frame;
    }

    /// The time until the next write. The answer to a key may follow one that is still on its way.
    pub fn wait(&mut self, is_urgent: bool) -> Duration {
        let overdue = Duration::from_millis(if self.round_trip.is_some() { 3000 } else { 700 });
        if self.in_flight.front().is_some_and(|sent| sent.elapsed() >= overdue) {
            self.in_flight.clear();
            self.asks = self.round_trip.is_some();
        }
        let allowed = if self.round_trip.is_some() { 1 } else { usize::MAX };
        match self.in_flight.front() {
            _ if is_urgent && self.in_flight.len() <= allowed => Duration::ZERO,
            Some(sent) => overdue.saturating_sub(sent.elapsed()),
            None => self.next_frame.saturating_duration_since(Instant::now()),
        }
    }

    pub fn send(&mut self, is_urgent: bool) -> io::Result<()> {
        if self.unsent.is_empty() {
            return Ok(());
        }
        let mut bytes = Vec::new();
        if self.asks && self.round_trip.is_none() && self.in_flight.is_empty() {
            // With nothing ahead of it, this receipt times the link's own delay.
            self.request_receipt(&mut bytes);
        }
        let mut backend = CrosstermBackend::new(&mut bytes);
        if std::mem::take(&mut self.must_clear) {
            backend.clear_region(ClearType::All)?;
        }
        let count = if is_urgent || !self.asks { usize::MAX } else { self.portion };
        let cells = self.unsent.drain(..count.min(self.unsent.len()));
        backend.draw(cells.map(|at| (at.x, at.y, &self.frame[at])))?;
        if self.asks {
            self.request_receipt(&mut bytes);
        }
        let share = if self.asks || cfg!(windows) { 1.0 } else { BLIND_SHARE };
        let rate = share * BANDWIDTH * f64::from(self.area().area().max(80 * 24));
        let cost = Duration::from_secs_f64(bytes.len() as f64 / rate);
        let now = Instant::now();
        self.next_frame = match is_urgent {
            // The picture that a key changes should follow at once.
            true if self.asks || bytes.len() < TRIFLE => now + cost.min(FRAME),
            true => self.next_frame.max(now) + cost,
            false if self.unsent.is_empty() => now + cost.max(FRAME),
            false => now + cost,
        }
        .min(now + cost.max(30 * FRAME));
        terminal::write(&bytes)
    }

    fn request_receipt(&mut self, bytes: &mut Vec<u8>) {
        bytes.extend(REQUEST_RECEIPT);
        self.in_flight.push_back(Instant::now());
    }

    pub fn receipt(&mut self) {
        self.asks = true;
        let Some(sent) = self.in_flight.pop_front() else {
            // It was given up for lost, so the link is slow but does answer.
            self.round_trip.get_or_insert(Duration::from_secs(1));
            return;
        };
        let taken = sent.elapsed();
        let round_trip = self.round_trip.map_or(taken, |least| least.min(taken));
        let change = TRANSIT.div_duration_f64((taken - round_trip).max(TRANSIT / 2)).max(0.5);
        self.portion =
            ((self.portion as f64 * change) as usize).clamp(40, self.frame.content.len().max(40));
        self.round_trip = Some(round_trip);
    }

    /// Waits for the last receipts, which the shell would otherwise take for typing.
    pub fn drain(&mut self, signals: &Receiver<Signal>) {
        let limit = Duration::from_millis(if self.round_trip.is_some() { 400 } else { 150 });
        let deadline = Instant::now() + limit;
        while !self.in_flight.is_empty() {
            match signals.recv_deadline(deadline) {
                Ok(Signal::Receipt) => self.receipt(),
                Ok(_) => {}
                Err(_) => self.in_flight.clear(),
            }
        }
    }
}
