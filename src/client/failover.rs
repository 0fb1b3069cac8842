//! Finds the active ResourceManager. A standby answers `/info` with 200 too; only its word counts.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use futures::future::select_all;
use tokio::time::{sleep, timeout};

use super::resource_manager::{INFO_DEADLINE, info};
use super::{Http, ResourceManager};
use crate::hadoop::addresses::Address;

const PROBE_INTERVAL: Duration = Duration::from_millis(200);

/// Asks each one again and again, side by side, so that one that hangs delays nothing. One that
/// became active before `known_epoch` may be deposed and not know it, so it is the last resort.
/// The error says what each one answered.
pub async fn find_active(http: &Http, addresses: &[Address], known_epoch: i64) -> Result<ResourceManager, String> {
    let answers = Mutex::new(vec![Err(String::new()); addresses.len()]);
    let probes = addresses.iter().enumerate().map(|(index, address)| {
        let answers = &answers;
        Box::pin(async move {
            loop {
                let answer = match info(http, address).await {
                    Ok(info) if info.is_active() => Ok(ResourceManager::new(http.clone(), address.clone(), info)),
                    Ok(info) => Err(format!("{address} is {}", info.ha_state)),
                    Err(fault) => Err(fault.at(address)),
                };
                match answer {
                    Ok(active) if active.info.epoch >= known_epoch => return active,
                    other => answers.lock().unwrap_or_else(PoisonError::into_inner)[index] = other,
                }
                sleep(PROBE_INTERVAL).await;
            }
        })
    });
    if !addresses.is_empty()
        && let Ok((active, ..)) = timeout(INFO_DEADLINE + PROBE_INTERVAL, select_all(probes)).await
    {
        return Ok(active);
    }
    let answers = answers.lock().unwrap_or_else(PoisonError::into_inner);
    let said: Vec<_> = answers.iter().filter_map(|answer| answer.as_ref().err().map(String::as_str)).collect();
    let last_resort = answers.iter().flatten().max_by_key(|active| active.info.epoch).cloned();
    last_resort.ok_or_else(|| format!("no ResourceManager is active ({}).", said.join("; ")))
}
