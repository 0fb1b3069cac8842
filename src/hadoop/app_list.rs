//! A list of applications, sifted while it is read. Of thousands, few are wanted, and holding them
//! all for a moment would leave the heap that much larger.

use std::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{DeserializeSeed, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::reply::{Fault, Reply};
use super::report::Report;

const PATH: [&str; 2] = ["apps", "app"];

pub type Keep<'a> = &'a (dyn Fn(&Report) -> bool + Sync);

impl Reply {
    /// `keep` may be asked about one report twice.
    pub fn applications(self, keep: Keep) -> Result<Vec<Report>, Fault> {
        self.json_with(Sieve { depth: 0, keep })
    }
}

#[derive(Clone, Copy)]
struct Sieve<'a> {
    /// How much of [`PATH`] lies behind.
    depth: usize,
    keep: Keep<'a>,
}

impl Sieve<'_> {
    /// An empty list is `null` or `{}` within the first key, but some other JSON must not pass for one.
    fn nothing<E: Error>(self) -> Result<Vec<Report>, E> {
        if self.depth == 0 { Err(E::missing_field(PATH[0])) } else { Ok(Vec::new()) }
    }
}

impl<'de> DeserializeSeed<'de> for Sieve<'_> {
    type Value = Vec<Report>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Vec<Report>, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Sieve<'_> {
    type Value = Vec<Report>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a list of applications")
    }

    fn visit_unit<E: Error>(self) -> Result<Vec<Report>, E> {
        self.nothing()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Vec<Report>, A::Error> {
        let Some(wanted) = PATH.get(self.depth) else {
            let only = Report::deserialize(MapAccessDeserializer::new(fields))?;
            return Ok(Vec::from_iter(Some(only).filter(self.keep)));
        };
        let mut found = None;
        while let Some(name) = fields.next_key::<String>()? {
            if name == *wanted {
                found = Some(fields.next_value_seed(Self { depth: self.depth + 1, ..self })?);
            } else {
                fields.next_value::<IgnoredAny>()?;
            }
        }
        found.map_or_else(|| self.nothing(), Ok)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Vec<Report>, A::Error> {
        if let Some(wanted) = PATH.get(self.depth) {
            return Err(A::Error::missing_field(wanted));
        }
        let mut kept = Vec::new();
        while let Some(report) = items.next_element()? {
            kept.extend(Some(report).filter(self.keep));
        }
        Ok(kept)
    }
}
