//! The explorer's background thread, and the channels to and from it.
//!
//! The screen sends an [`Order`] whenever what it wants changes, and the worker keeps only the
//! newest. The screen asks for one [`Update`] for each frame, so nothing queues on a slow link and
//! the last is never lost. Each topic keeps its simulation while another is on screen.

mod pacer;
mod session;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded, unbounded};

use self::session::{Next, Session};
use super::threads::{thread_pool, too_many};
use super::{Context, Pace, Run, Status};
use crate::error::Result;
use crate::report::Report;
use crate::task::Task;

/// All that the screen wants of the worker.
#[derive(Clone, Debug)]
pub struct Order {
    /// A new number starts the topic's run again.
    pub job: u64,
    pub run: Run,
    /// Whether a run that is only longer than the last goes on from where that one is.
    pub may_continue: bool,
    pub motion: Motion,
    /// The chosen row of a selectable table.
    pub focus: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Motion {
    pub pace: Pace,
    /// How many times the pace is doubled.
    pub doublings: i32,
    /// The steps up to this one go at full speed.
    pub rush_to: u64,
    /// No step is taken past this one.
    pub stop_at: Option<u64>,
}

#[derive(Clone, Debug)]
pub struct Update {
    pub job: u64,
    pub run: Run,
    pub progress: Result<Snapshot>,
}

#[derive(Clone, Debug)]
pub struct Snapshot {
    pub report: Report,
    pub steps: u64,
    pub total: u64,
    pub status: Status,
}

enum Message {
    Order(Box<Order>),
    WantUpdate,
}

/// The work in hand, for cancelling it from the screen's thread.
#[derive(Default)]
struct Work {
    task: Task,
    is_building: bool,
}

/// The screen's end. Dropping it ends the thread, without waiting.
pub struct Worker {
    messages: Sender<Message>,
    updates: Receiver<Update>,
    work: Arc<Mutex<Work>>,
    latest: Option<Order>,
}

fn lock(work: &Mutex<Work>) -> MutexGuard<'_, Work> {
    work.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Order {
    fn is_same_job(&self, other: &Self) -> bool {
        self.job == other.job && self.run.topic.name == other.run.topic.name
    }
}

impl Worker {
    pub fn start(threads: usize, memory: u64) -> Result<Self> {
        let ((messages, inbox), (outbox, updates)) = (unbounded(), bounded(1));
        let work = Arc::<Mutex<Work>>::default();
        let mut desk =
            Desk { inbox, outbox, work: Arc::clone(&work), memory, order: None, is_wanted: false };
        let pool = thread_pool(threads)?;
        let serve = move || pool.install(move || desk.serve());
        std::thread::Builder::new().spawn(serve).map_err(|error| too_many(threads, error))?;
        Ok(Self { messages, updates, work, latest: None })
    }

    /// Replaces the standing order, if it differs. A new job or a pause cancels the work in hand.
    pub fn order(&mut self, order: Order) {
        let same_job = self.latest.as_ref().filter(|latest| latest.is_same_job(&order));
        if same_job.is_some_and(|old| old.motion == order.motion && old.focus == order.focus) {
            return;
        }
        let work = lock(&self.work);
        let stops = |order: &Order| order.motion.stop_at.is_some();
        if same_job.is_none_or(|old| !work.is_building && stops(old) != stops(&order)) {
            work.task.cancel();
        }
        self.messages.send(Message::Order(Box::new(order.clone()))).ok();
        self.latest = Some(order);
    }

    /// Asks for one update, which comes as soon as there is something new.
    pub fn want_update(&self) {
        self.messages.send(Message::WantUpdate).ok();
    }

    /// Disconnects only if the worker has panicked.
    pub fn updates(&self) -> &Receiver<Update> {
        &self.updates
    }

    /// The share done of work that has no steps, such as reading a file.
    pub fn progress(&self) -> f64 {
        lock(&self.work).task.progress()
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        lock(&self.work).task.cancel();
    }
}

/// The thread's end.
struct Desk {
    inbox: Receiver<Message>,
    outbox: Sender<Update>,
    work: Arc<Mutex<Work>>,
    memory: u64,
    order: Option<Order>,
    is_wanted: bool,
}

impl Desk {
    fn serve(&mut self) {
        let (mut sessions, mut rest) = (HashMap::new(), Duration::MAX);
        loop {
            match self.inbox.recv_timeout(rest) {
                Ok(message) => self.take(message),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
            rest = self.turn(&mut sessions);
        }
    }

    fn take(&mut self, message: Message) {
        match message {
            Message::Order(order) => self.order = Some(*order),
            Message::WantUpdate => self.is_wanted = true,
        }
    }

    /// A fresh task, unless a message has come that might have been meant to cancel it.
    fn begin(&self, is_building: bool) -> Option<Task> {
        let mut work = lock(&self.work);
        *work = Work { task: Task::default(), is_building };
        self.inbox.is_empty().then(|| work.task.clone())
    }

    /// Does one piece of work, and returns how long there is nothing to do.
    fn turn(&mut self, sessions: &mut HashMap<&'static str, Session>) -> Duration {
        let Some(order) = &self.order else { return Duration::MAX };
        let name = order.run.topic.name;
        let is_built = sessions.get_mut(name).is_some_and(|session| session.serves(order));
        let Some(task) = self.begin(!is_built) else { return Duration::ZERO };
        let Some(session) = sessions.get_mut(name).filter(|_| is_built) else {
            // The old draws go first, so that two runs' worth is never held.
            sessions.remove(name);
            let context =
                Context { seed: order.run.seed, memory: self.memory, figures: true, task };
            let built = (order.run.topic.build)(&order.run.settings, &context);
            if !context.task.is_cancelled() {
                sessions.insert(name, Session::new(order, built));
            }
            // A simulation may keep its context, whose task no later order should cancel.
            self.begin(false);
            return Duration::ZERO;
        };
        match session.turn(order, self.is_wanted, &task) {
            Next::Rest(rest) => rest,
            Next::Send(progress) => {
                self.outbox.send(Update { job: order.job, run: order.run.clone(), progress }).ok();
                self.is_wanted = false;
                Duration::ZERO
            }
        }
    }
}
