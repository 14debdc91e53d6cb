//! The file of one shard. docs/servers.md lists its keys.

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Crc;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use crate::data;
use crate::engine::trials::Share;
use crate::engine::{Context, Run};
use crate::error::{Error, Result};
use crate::export::json;
use crate::flags::{self, Typed};
use crate::report::Report;
use crate::{refuse, topics};

const FORMAT: u64 = 1;
const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Shard {
    format: u64,
    version: String,
    #[serde(rename = "shard")]
    pub(super) share: Share,
    topic: String,
    seed: u64,
    /// For comparing, with `1e6` and `1000000` alike.
    settings: Map<String, Json>,
    /// For building the run again: what follows `buffon run`.
    words: Vec<String>,
    /// A fingerprint of each table that the run reads.
    pub(super) data: Vec<String>,
    /// The summary of the share's trials, in Base64.
    tallies: String,
    /// Of all that the merged numbers depend on.
    checksum: u32,
}

impl Shard {
    pub fn new(run: &Run, share: Share, data: Vec<String>, summary: &[u8]) -> Self {
        let mut shard = Self {
            format: FORMAT,
            version: VERSION.to_owned(),
            share,
            topic: run.topic.name.to_owned(),
            seed: run.seed,
            settings: json::settings(&run.settings),
            words: run.words(&Report::default(), None),
            data,
            tallies: BASE64_STANDARD.encode(summary),
            checksum: 0,
        };
        shard.checksum = shard.content_checksum();
        shard
    }

    /// What tells the tables that a run reads from other versions of them.
    pub fn fingerprints(run: &Run, context: &Context) -> Result<Vec<String>> {
        let sources = run.settings.sources();
        sources.map(|source| data::fingerprint(source, context.memory, &context.task)).collect()
    }

    pub fn text(&self) -> String {
        json::text(self)
    }

    /// Refuses anything but a whole shard in this format. Messages say "it".
    pub fn parse(text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            format: u64,
            version: String,
            shard: Option<Json>,
        }
        let text = text.trim_end();
        let unreadable = |error: serde_json::Error| {
            let what = if error.is_eof() { "cut short; run it again" } else { "not a shard" };
            Error::new(format!("it is {what} ({error})"))
        };
        let Header { format, version, shard } = serde_json::from_str(text).map_err(unreadable)?;
        if shard.is_none() {
            refuse!("it is a report and not a shard; make shards with --shard I/N");
        } else if format != FORMAT {
            refuse!(
                "it is in format {format}, from buffon version {version}; this one reads format {FORMAT}"
            );
        }
        let shard: Self = serde_json::from_str(text).map_err(unreadable)?;
        if shard.checksum != shard.content_checksum() {
            refuse!(
                "it was damaged or edited, so its settings, data or tallies differ from its run's"
            );
        }
        Ok(shard)
    }

    /// The run that this is a shard of.
    pub(super) fn run(&self) -> Result<Run> {
        let topic = topics::named(&self.topic)?;
        let matches = flags::parse(flags::command(topic), self.words.get(1..).unwrap_or_default());
        Ok(Typed::read(topic, &matches.map_err(|error| flags::refusal(&error))?)?.run)
    }

    pub(super) fn summary(&self) -> Result<Vec<u8>> {
        BASE64_STANDARD.decode(&self.tallies).map_err(|error| Error::new(error.to_string()))
    }

    /// The first way in which two shards are not of one run, in words.
    pub(super) fn difference(&self, other: &Self) -> Option<String> {
        let sides = |shard: &Self| {
            [
                shard.version.clone(),
                shard.topic.clone(),
                shard.seed.to_string(),
                shard.share.count.to_string(),
            ]
        };
        let names =
            ["versions of buffon", "topics", "seeds", "numbers of shards"].map(str::to_owned);
        let settings = self.settings.keys().chain(other.settings.keys()).map(|name| {
            let side =
                |shard: &Self| shard.settings.get(name).map_or("none".into(), Json::to_string);
            (format!("settings of `{name}`"), (side(self), side(other)))
        });
        let data = ("data".to_owned(), (self.data.join(", "), other.data.join(", ")));
        let parts = names.into_iter().zip(sides(self).into_iter().zip(sides(other)));
        let (what, (one, another)) =
            parts.chain(settings).chain([data]).find(|(_, (one, another))| one != another)?;
        Some(format!("their {what} differ ({one} and {another})"))
    }

    fn content_checksum(&self) -> u32 {
        let Self { share, topic, seed, words, data, tallies, .. } = self;
        let mut crc = Crc::new();
        crc.update(serde_json::json!([share, topic, seed, words, data]).to_string().as_bytes());
        crc.update(tallies.as_bytes());
        crc.sum()
    }
}
