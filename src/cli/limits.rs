//! The cores and the memory that this process may use.

use clap::{Arg, ArgMatches};
use sysinfo::{MemoryRefreshKind, Process, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::engine::{Context, parse_count, parse_number, thread_pool};
use crate::error::Result;
use crate::flags::{option, parsed};
use crate::task::Task;

const MAX_THREADS: u64 = 1024;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub threads: usize,
    /// The bytes that data, replicates and draws may take.
    pub memory: u64,
}

pub fn arguments() -> [Arg; 2] {
    [
        option("threads", "N", "Threads to use [default: the cores allotted to the process]")
            .value_parser(parsed(threads)),
        option(
            "memory",
            "SIZE",
            "Room for data and draws, such as 500M or 4G [default: half of what the process may use]",
        )
        .value_parser(parsed(size)),
    ]
}

impl Limits {
    pub fn read(matches: &ArgMatches) -> Self {
        let (space, data) = resource_limits();
        // A thread reserves address space for its stack and for an arena of the allocator. The
        // default leaves them a quarter of it.
        let room = (space / 4 / (66 << 20)).clamp(1, MAX_THREADS) as usize;
        let threads = matches.get_one("threads").copied();
        let memory = matches.get_one("memory").copied();
        Self {
            threads: threads.unwrap_or_else(|| allotted_cores().min(room)),
            memory: memory.unwrap_or_else(|| allotted_memory().min(space).min(data) / 2),
        }
    }

    pub fn context(&self, seed: u64, figures: bool, task: &Task) -> Context {
        Context { seed, memory: self.memory, figures, task: task.clone() }
    }

    /// Does `work` with the threads as its rayon pool.
    pub fn within<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        thread_pool(self.threads)?.install(work)
    }
}

/// The standard library follows affinity and the cgroup's quota. Slurm may enforce neither.
fn allotted_cores() -> usize {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let slurm = std::env::var("SLURM_CPUS_PER_TASK").ok().and_then(|text| threads(&text).ok());
    slurm.map_or(cores, |slurm| slurm.min(cores))
}

/// The least of the machine's memory, the cgroup's limit and Slurm's allotment.
fn allotted_memory() -> u64 {
    let variable = |name| parse_count(&std::env::var(name).ok()?);
    let cores = variable("SLURM_CPUS_PER_TASK").unwrap_or(1);
    let by_core = variable("SLURM_MEM_PER_CPU").map(|each| each.saturating_mul(cores));
    let slurm = variable("SLURM_MEM_PER_NODE").or(by_core);
    let slurm = slurm.map(|mebibytes| mebibytes.saturating_mul(1 << 20));
    let limits = [system_memory(), slurm];
    limits.into_iter().flatten().filter(|&bytes| bytes > 0).min().unwrap_or(u64::MAX)
}

fn system_memory() -> Option<u64> {
    let (mut system, pid) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let nothing = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, nothing);
    let cgroup = system.process(pid).and_then(Process::cgroup_limits);
    Some(system.total_memory().min(cgroup.map_or(u64::MAX, |cgroup| cgroup.total_memory)))
}

/// `ulimit -v` and `ulimit -d`, in bytes.
#[cfg(unix)]
fn resource_limits() -> (u64, u64) {
    use rustix::process::{Resource, getrlimit};
    let limit = |resource| getrlimit(resource).current.unwrap_or(u64::MAX);
    (limit(Resource::As), limit(Resource::Data))
}

#[cfg(not(unix))]
fn resource_limits() -> (u64, u64) {
    (u64::MAX, u64::MAX)
}

fn threads(text: &str) -> Result<usize, String> {
    let count = parse_count(text).filter(|count| (1..=MAX_THREADS).contains(count));
    let wanted = || format!("it must be a whole number from 1 to the limit of {MAX_THREADS}");
    count.map(|count| count as usize).ok_or_else(wanted)
}

/// Bytes, or a number with a unit: `500M` and `500MB` are decimal, and `500MiB` is binary.
fn size(text: &str) -> Result<u64, String> {
    let text = text.trim().to_lowercase();
    let digits = text.trim_end_matches(char::is_alphabetic);
    let unit = text[digits.len()..].trim_end_matches('b');
    let (prefix, base) = unit.strip_suffix('i').map_or((unit, 1000_u64), |prefix| (prefix, 1024));
    let power = ["", "k", "m", "g", "t"].iter().position(|each| *each == prefix);
    let bytes = parse_number(digits).zip(power).map(|(x, power)| x * base.pow(power as u32) as f64);
    match bytes {
        Some(bytes) if bytes >= 1e3 && (bytes >= 1e5 || !unit.is_empty()) => Ok(bytes as u64),
        _ => Err("it must be a size with its unit, such as 500M or 4G".to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_read_as_people_write_them() {
        for text in ["500M", "500 MB", "0.5g", "5e8", "500_000k"] {
            assert_eq!(size(text), Ok(500_000_000), "{text}");
        }
        assert_eq!(size("2GiB"), Ok(2 << 30));
        for text in ["512", "-1G", "0M", "4X", "G", "", "é"] {
            assert!(size(text).is_err(), "{text}");
        }
    }
}
