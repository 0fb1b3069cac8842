//! The live applications of one cluster. The monitor leaves news here, and each piece is handed
//! over once, so a replica that is behind cannot keep writing what it last saw.

use std::collections::{BTreeSet, HashMap};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Mutex;
use std::time::Duration;

use tokio::time::Instant;

use super::lock;
use super::store::Key;
use crate::api::{Submission, YarnApplication, YarnApplicationStatus};
use crate::hadoop::report::Report;

pub enum News {
    Report(Box<Report>),
    /// It was not in a list that should have had it. That proves nothing, but is worth a look.
    Missing,
}

/// Which applications a list was meant to hold.
#[derive(Clone, Copy, PartialEq)]
pub enum Coverage {
    AllLive,
    Running,
    SomeEnded,
}

struct Entry {
    key: Key,
    /// Of the last report that was handed over.
    fingerprint: u64,
    is_running: bool,
    has_ended: bool,
    /// A list that was asked for before this says nothing new.
    known_at: Instant,
    news: Option<News>,
}

#[derive(Default)]
struct State {
    entries: HashMap<String, Entry>,
    /// The installation ids that live runs were started under, which an edit may have changed.
    installations: BTreeSet<String>,
    has_unseen: bool,
}

#[derive(Default)]
pub struct Tracker(Mutex<State>);

impl Tracker {
    /// Returns whether it has news to collect.
    pub fn track(&self, key: &Key, app: &YarnApplication) -> bool {
        let (Some(status), Some(live)) = (&app.status, app.run().and_then(|run| run.live())) else { return false };
        let mut state = lock(&self.0);
        // An adopted one lacks the tag that the monitor lists by, so it is asked for by id.
        if live.adopted {
            return false;
        }
        if let Some(entry) = state.entries.get(&live.application_id) {
            return entry.news.is_some();
        }
        let entry = Entry {
            key: key.clone(),
            // So that after a restart a report is news only if it differs from the status.
            fingerprint: if live.is_monitored() { Mirrored::in_status(status, live).fingerprint() } else { 0 },
            is_running: false,
            has_ended: false,
            known_at: Instant::now(),
            news: None,
        };
        state.entries.insert(live.application_id.clone(), entry);
        state.installations.insert(live.installation.clone());
        // One that is not accepted yet is asked for by id.
        state.has_unseen |= live.accepted;
        false
    }

    pub fn collect(&self, live: &Submission) -> Option<News> {
        lock(&self.0).entries.get_mut(&live.application_id).filter(|_| !live.adopted)?.news.take()
    }

    /// A pass has asked for it by id.
    pub fn looked_at(&self, report: &Report, asked_at: Instant) {
        if let Some(entry) = lock(&self.0).entries.get_mut(&report.id).filter(|entry| !entry.has_ended) {
            entry.note(report, asked_at);
            entry.news = None;
        }
    }

    /// A pass took news and could not act on it, so the next one must ask YARN.
    pub fn doubt(&self, live: &Submission) {
        if let Some(entry) = lock(&self.0).entries.get_mut(&live.application_id).filter(|_| !live.adopted) {
            entry.news.get_or_insert(News::Missing);
        }
    }

    pub fn forget(&self, live: &Submission) {
        if !live.adopted {
            lock(&self.0).entries.remove(&live.application_id);
        }
    }

    pub fn installations(&self) -> BTreeSet<String> {
        lock(&self.0).installations.clone()
    }

    /// Whether applications have been added that may have changed while no one was looking.
    pub fn take_unseen(&self) -> bool {
        std::mem::take(&mut lock(&self.0).has_unseen)
    }

    /// The resources that have yet to collect theirs.
    pub fn with_news(&self) -> Vec<Key> {
        lock(&self.0).entries.values().filter(|entry| entry.news.is_some()).map(|entry| entry.key.clone()).collect()
    }

    /// Whether a listed report has to be delivered. One that says nothing new is only noted as listed.
    pub fn sift(&self, report: &Report, asked_at: Instant) -> bool {
        let mut state = lock(&self.0);
        let Some(entry) = state.entries.get_mut(&report.id).filter(|entry| entry.heeds(report, asked_at)) else {
            return false;
        };
        let is_news = entry.differs_from(report);
        if !is_news {
            entry.note(report, listed_at(asked_at));
        }
        is_news
    }

    /// Returns the resources that have news.
    pub fn deliver(&self, reports: Vec<Report>, coverage: Coverage, asked_at: Instant) -> Vec<Key> {
        let (mut state, mut woken) = (lock(&self.0), Vec::new());
        for report in reports {
            let Some(entry) = state.entries.get_mut(&report.id) else { continue };
            if !entry.heeds(&report, asked_at) {
                continue;
            }
            let is_news = entry.differs_from(&report);
            entry.note(&report, listed_at(asked_at));
            if is_news {
                entry.news = Some(News::Report(Box::new(report)));
                woken.push(entry.key.clone());
            }
        }
        if coverage != Coverage::SomeEnded {
            let expected = state
                .entries
                .values_mut()
                .filter(|entry| !entry.has_ended && (entry.is_running || coverage == Coverage::AllLive));
            for entry in expected.filter(|entry| entry.known_at <= asked_at) {
                (entry.news, entry.is_running, entry.fingerprint) = (Some(News::Missing), false, 0);
                woken.push(entry.key.clone());
            }
        }
        woken
    }
}

/// Marks the entries that a list has, among those that were known when it was asked for.
fn listed_at(asked_at: Instant) -> Instant {
    asked_at + Duration::from_nanos(1)
}

impl Entry {
    fn heeds(&self, report: &Report, asked_at: Instant) -> bool {
        !self.has_ended && (report.has_ended() || self.known_at <= asked_at)
    }

    fn differs_from(&self, report: &Report) -> bool {
        report.has_ended() || self.fingerprint != Mirrored::in_report(report).fingerprint()
    }

    fn note(&mut self, report: &Report, known_at: Instant) {
        (self.is_running, self.has_ended, self.known_at) = (report.is_running(), report.has_ended(), known_at);
        self.fingerprint = Mirrored::in_report(report).fingerprint();
    }
}

/// What a status shows of a live application.
#[derive(Hash)]
struct Mirrored<'a> {
    /// The state, the final status, the diagnostics, the tracking URL and the master's host.
    texts: [&'a str; 5],
    percent: i32,
    attempt: Option<i32>,
    is_alone: bool,
    is_claim: bool,
}

impl<'a> Mirrored<'a> {
    fn in_report(report: &'a Report) -> Self {
        let [url, host] = [report.tracking_url.as_deref(), report.am_host()].map(Option::unwrap_or_default);
        Self {
            texts: [&report.state, &report.final_status, report.steady_diagnostics(), url, host],
            percent: report.percent(),
            attempt: report.attempt(),
            is_alone: report.is_alone(),
            is_claim: report.is_claim(),
        }
    }

    fn in_status(status: &'a YarnApplicationStatus, live: &Submission) -> Self {
        let texts = [&status.state, &status.final_status, &status.diagnostics, &status.tracking_url, &status.am_host];
        Self {
            texts: texts.map(|text| text.as_deref().unwrap_or_default()),
            percent: status.progress.unwrap_or_default(),
            attempt: status.attempt,
            is_alone: live.alone_since.is_some(),
            is_claim: false,
        }
    }

    fn fingerprint(&self) -> u64 {
        BuildHasherDefault::<DefaultHasher>::default().hash_one(self)
    }
}
