//! How long to wait before trying something again.

use k8s_openapi::jiff::SignedDuration;

use crate::hadoop::text::digest;

const LONGEST_MILLIS: i64 = 300_000;

/// Before a new run, or a new submission after a refusal: 5 s, doubling up to five minutes. Up to a
/// quarter is taken off, by a hash, so that jobs that failed together do not return together.
pub fn retry(earlier_retries: i32, uid: &str) -> SignedDuration {
    let full = doubled(5000, earlier_retries);
    let hash = u64::from_str_radix(&digest(format!("{uid}/{earlier_retries}")), 16).unwrap_or(0);
    SignedDuration::from_millis(full - full * (hash % 250).cast_signed() / 1000)
}

/// How long a post is given to arrive before the same id is posted again.
pub fn repost(posts: i32) -> SignedDuration {
    SignedDuration::from_millis(doubled(1000, posts - 1).min(60_000))
}

/// Between checks on something that has been in the way for `waited`.
pub fn poll(waited: SignedDuration) -> SignedDuration {
    (waited / 10).clamp(SignedDuration::from_secs(1), SignedDuration::from_secs(30))
}

fn doubled(millis: i64, times: i32) -> i64 {
    (millis << times.clamp(0, 16)).min(LONGEST_MILLIS)
}
