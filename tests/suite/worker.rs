//! The explorer's worker, through its channels.

use std::time::Duration;

use buffon::engine::worker::{Motion, Order, Snapshot, Worker};
use buffon::engine::{Pace, Run, Settings, Status};
use buffon::error::Result;
use buffon::topics;

use crate::support::report;

fn order(job: u64, topic: &str, typed: &[(&str, &str)], stop_at: Option<u64>) -> Order {
    let topic = topics::named(topic).unwrap();
    let run = Run { topic, settings: Settings::resolve(topic, None, typed).unwrap(), seed: 1 };
    let motion = Motion { pace: Pace::Full, stop_at, ..Motion::default() };
    Order { job, run, may_continue: true, motion, focus: None }
}

/// Takes updates until the order's run has failed, ended or reached its stop.
fn settle(worker: &mut Worker, order: &Order) -> Result<Snapshot> {
    worker.order(order.clone());
    loop {
        worker.want_update();
        let update = worker.updates().recv_timeout(Duration::from_secs(60)).unwrap();
        let is_still =
            |at: &Snapshot| at.status == Status::Done || Some(at.steps) == order.motion.stop_at;
        if update.job == order.job && update.progress.as_ref().map_or(true, is_still) {
            return update.progress;
        }
    }
}

#[test]
fn pausing_hiding_and_lengthening_give_the_numbers_of_a_plain_run() {
    let mut worker = Worker::start(2, 1 << 28).unwrap();
    let short = [("length", "1"), ("draws", "50000")];
    assert_eq!(settle(&mut worker, &order(0, "needle", &short, Some(4097))).unwrap().steps, 4097);
    settle(&mut worker, &order(7, "estimate", &[], Some(10))).unwrap();
    settle(&mut worker, &order(0, "needle", &short, None)).unwrap();
    let long =
        settle(&mut worker, &order(1, "needle", &[("length", "1"), ("draws", "70000")], None));
    let plain = report("needle --length 1 --draws 70000").number("hits");
    assert_eq!(long.unwrap().report.find("hits").unwrap().number(), plain);
}

#[test]
fn the_newest_order_replaces_endless_ones_and_a_failed_one() {
    let mut worker = Worker::start(1, 1 << 28).unwrap();
    (0..50).for_each(|job| worker.order(order(job, "estimate", &[("draws", "1e15")], None)));
    let error = settle(&mut worker, &order(50, "estimate", &[("model", "X ~")], None)).unwrap_err();
    assert_eq!(error.setting, Some("model"));
    let last = settle(&mut worker, &order(51, "estimate", &[("draws", "10")], None)).unwrap();
    assert_eq!((last.steps, worker.updates().len()), (10, 0));
}
