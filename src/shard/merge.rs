//! From the files of a run's shards to the simulation that the unsplit run would have left.

use std::path::{Path, PathBuf};

use super::{Shard, divisible};
use crate::data;
use crate::engine::{Context, Run, Simulation};
use crate::error::{Error, Result};
use crate::refuse;

/// The simulation stands after the last whole block, and is still to be advanced to its end. The
/// seed comes from the shards, not from `context`.
pub fn merge(paths: &[PathBuf], context: &Context) -> Result<(Run, Box<dyn Simulation>)> {
    // The files are held as text while their tallies are decoded.
    let bytes: u64 = paths.iter().flat_map(|path| path.metadata()).map(|file| file.len()).sum();
    context.hold(1.5 * bytes as f64 / 8.0, "the shards")?;
    let shards = gather(paths, context.memory)?;
    let (first_path, first) = &shards[0];
    let run = first.run().map_err(|error| blame(first_path, error))?;
    let context = Context { seed: run.seed, ..context.clone() };
    let data = Shard::fingerprints(&run, &context).map_err(|error| {
        Error::new(format!(
            "{}; merging needs the data, at the path that the shards used",
            error.message
        ))
    })?;
    if data != first.data {
        refuse!(
            "the data have changed since the shards were made; if they were piped to the shards, pipe them to merge too"
        );
    }
    let mut simulation = (run.topic.build)(&run.settings, &context)?;
    let whole = divisible(&run, simulation.as_mut())?;
    for (path, shard) in shards {
        let absorbed = shard.summary().and_then(|summary| whole.absorb(shard.share, &summary));
        absorbed.map_err(|error| blame(path, error))?;
    }
    Ok((run, simulation))
}

/// Every shard of one run, once each and in order.
fn gather(paths: &[PathBuf], memory: u64) -> Result<Vec<(&Path, Shard)>> {
    let mut shards = Vec::new();
    for path in paths {
        let text = data::read_text(path, memory)?;
        // A job that did not finish leaves the empty file that its shell opened.
        if !text.trim().is_empty() {
            shards.push((path.as_path(), Shard::parse(&text).map_err(|error| blame(path, error))?));
        }
    }
    shards.sort_by_key(|(_, shard)| shard.share.index);
    for [(path, shard), (next_path, next)] in shards.array_windows() {
        let both = format!("{} and {}", path.display(), next_path.display());
        if let Some(difference) = shard.difference(next) {
            refuse!("{both} are not shards of one run: {difference}");
        } else if shard.share == next.share {
            refuse!("shard {} is repeated: it is given twice, as {both}", shard.share);
        }
    }
    let Some(count) = shards.first().map(|(_, shard)| shard.share.count) else {
        refuse!("every file is empty, so all the shards are missing");
    };
    let is_missing =
        |index: &u64| shards.binary_search_by_key(index, |each| each.1.share.index).is_err();
    let missing: Vec<_> = (1..=count).filter(is_missing).collect();
    if !missing.is_empty() {
        let noun = if missing.len() == 1 { "shard" } else { "shards" };
        refuse!(
            "missing {noun} {} of {count}; run only what is missing, then merge again",
            list(&missing)
        );
    }
    Ok(shards)
}

/// Rising numbers as `sbatch --array` takes them: "2,3,10-19".
fn list(numbers: &[u64]) -> String {
    let runs = numbers.chunk_by(|number, next| number + 1 == *next).flat_map(|run| match run {
        [first, _, _, _, .., last] => vec![format!("{first}-{last}")],
        _ => run.iter().map(u64::to_string).collect(),
    });
    runs.collect::<Vec<_>>().join(",")
}

fn blame(path: &Path, error: Error) -> Error {
    Error { message: format!("cannot merge {}: {}", path.display(), error.message), ..error }
}
