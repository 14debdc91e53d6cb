//! What the comments of a Stan CSV file say, in CmdStan's words or RStan's.

use crate::error::Result;
use crate::refuse;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Config {
    /// The rows of saved warm-up.
    pub warmup: usize,
    /// The rows that follow them in a finished file.
    pub draws: Option<usize>,
    pub max_depth: Option<usize>,
}

/// The value in the first comment such as `#   thin = 2 (Default)`, even if a spreadsheet quoted it.
fn setting<'a>(start: &'a str, key: &str) -> Option<&'a str> {
    start.lines().take(200).find_map(|line| {
        let (name, value) = line.trim_start_matches('"').strip_prefix('#')?.split_once('=')?;
        let mut words = value.split([' ', '\t', ',', ';', '"']).filter(|word| !word.is_empty());
        words.next().filter(|_| name.trim() == key)
    })
}

impl Config {
    /// From the start of a file. `None` if it has none of Stan's comments.
    pub fn of(name: &str, comments: &str) -> Result<Option<Self>> {
        let text = |key| setting(comments, key);
        let count = |key| text(key).and_then(|value| value.parse::<usize>().ok());
        if text("stan_version_major").or(text("save_warmup")).is_none() {
            return Ok(None);
        }
        match text("method") {
            Some(method @ ("optimize" | "optim")) => {
                refuse!(
                    "{name} is an optimiser's output (method = {method}), not draws from a chain"
                )
            }
            Some(method @ ("variational" | "pathfinder" | "laplace" | "diagnose" | "log_prob")) => {
                refuse!("{name} comes from Stan's {method} method, which runs no Markov chain")
            }
            _ => {}
        }
        let thin = count("thin").unwrap_or(1).max(1);
        let warmup = count("num_warmup").or(count("warmup")).unwrap_or(0);
        let draws = count("num_samples").or(count("iter").map(|all| all.saturating_sub(warmup)));
        let saved = matches!(text("save_warmup"), Some("1" | "true" | "True" | "TRUE"));
        let adapts = text("algorithm") != Some("fixed_param");
        Ok(Some(Self {
            warmup: if saved && adapts { warmup.div_ceil(thin) } else { 0 },
            draws: draws.map(|draws| draws.div_ceil(thin)),
            max_depth: count("max_depth").or(count("max_treedepth")),
        }))
    }
}

/// `theta[1,2]` for `theta.1.2`.
pub fn with_brackets(name: &str) -> String {
    let is_index = |part: &&str| part.parse::<u32>().is_ok_and(|index| index.to_string() == *part);
    let parts: Vec<&str> = name.split('.').collect();
    let (stem, indices) =
        parts.split_at(parts.len() - parts.iter().copied().rev().take_while(is_index).count());
    match (stem.join("."), indices) {
        (stem, [_, ..]) if !stem.is_empty() => format!("{stem}[{}]", indices.join(",")),
        _ => name.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn saved_warmup_is_counted_in_thinned_rows() {
        for (saved, rows) in [("true", 151), ("1", 151), ("false (Default)", 0), ("0", 0)] {
            let comments = format!("#  num_warmup = 301\n#  save_warmup = {saved}\n#  thin = 2\n");
            assert_eq!(Config::of("a.csv", &comments).unwrap().unwrap().warmup, rows);
        }
        let rstan = Config::of("a.csv", "# iter=30\n# warmup=10\n# save_warmup=1\n# thin=3\n");
        assert_eq!(rstan, Ok(Some(Config { warmup: 4, draws: Some(7), max_depth: None })));
    }

    #[test]
    fn only_trailing_whole_numbers_are_indices() {
        let names = ["theta.1.2", "log.sigma.10", "z.real", "p.05", "2.5", "mu"];
        assert_eq!(
            names.map(with_brackets),
            ["theta[1,2]", "log.sigma[10]", "z.real", "p.05", "2.5", "mu"]
        );
    }
}
