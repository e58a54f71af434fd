//! Delivers the outbox, signed as Standard Webhooks.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use data_encoding::BASE64;
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::Shared;
use crate::egress::GuardedClient;
use crate::store::outbox::DueDelivery;
use crate::store::{self, Topic};

const AT_ONCE: usize = 128;
/// So that a receiver which never answers holds up only its own tenant.
const AT_ONCE_PER_TENANT: usize = 8;
const TIMEOUT: Duration = Duration::from_secs(15);
const POLL: Duration = Duration::from_secs(1);
/// Seconds before each retry, which add up to about a day.
const RETRIES: [u64; 10] = [1, 5, 30, 120, 600, 1800, 3600, 10_800, 21_600, 43_200];

pub async fn deliver(shared: Arc<Shared>, client: GuardedClient) {
    let mut outbox = shared.store.signals.subscribe(Topic::Outbox);
    let (mut sending, mut counts) = (JoinSet::new(), HashMap::<String, usize>::new());
    while !shared.draining.is_cancelled() {
        let busy = Vec::from_iter(
            counts.iter().filter(|(_, count)| **count >= AT_ONCE_PER_TENANT).map(|(tenant, _)| tenant.clone()),
        );
        if sending.len() < AT_ONCE
            && let Ok(Some(due)) = store::outbox::take(&shared.store, TIMEOUT * 2, &busy).await
        {
            let (worker, client, tenant) = (shared.clone(), client.clone(), due.tenant.to_string());
            *counts.entry(tenant.clone()).or_default() += 1;
            sending.spawn(shared.work.track_future(async move {
                worker.abandoning.run_until_cancelled(attempt(&worker, &client, due)).await;
                tenant
            }));
            continue;
        }
        tokio::select! {
            Some(Ok(tenant)) = sending.join_next() => counts.retain(|own, count| {
                *count -= usize::from(*own == tenant);
                *count > 0
            }),
            () = outbox.wait(POLL) => {}
            () = shared.draining.cancelled() => {}
        }
    }
    sending.detach_all();
}

async fn attempt(shared: &Shared, client: &GuardedClient, due: DueDelivery) {
    let sent = timeout(TIMEOUT, send(shared, client, &due)).await;
    let error = sent.unwrap_or_else(|_| Err(format!("There was no reply within {} s.", TIMEOUT.as_secs()))).err();
    let retry_in = error.as_ref().and_then(|_| retry_in(due.attempts));
    let outcome = match (&error, retry_in) {
        (None, _) => "delivered",
        (Some(_), Some(_)) => "failed",
        (Some(_), None) => "given_up",
    };
    shared.metrics.webhooks.with_label_values(&[outcome]).inc();
    tracing::info!(
        task_id = due.subject,
        webhook_id = due.id.as_str(),
        attempt = due.attempts,
        outcome,
        error,
        "webhook"
    );
    if let Err(error) = store::outbox::record_attempt(&shared.store, &due.id, error.as_deref(), retry_in).await {
        tracing::warn!(%error, webhook_id = due.id.as_str(), "could not record a webhook's outcome, so it will be sent again");
    }
}

/// The error never holds the address, whose path or query may be a credential.
async fn send(shared: &Shared, client: &GuardedClient, due: &DueDelivery) -> Result<(), String> {
    let (url, secret) = store::outbox::destination(&shared.store, due).map_err(|error| error.to_string())?;
    let timestamp = jiff::Timestamp::now().as_second();
    let request = client.post(&url).await.map_err(|fault| fault.to_string())?;
    let request = request
        .header("content-type", "application/json")
        .header("webhook-id", due.id.as_str())
        .header("webhook-timestamp", timestamp)
        .header("webhook-signature", sign(&secret, &due.id, timestamp, &due.body)?)
        .body(due.body.clone());
    let reply = request.send().await.map_err(|error| format!("{:#}.", anyhow::Error::from(error.without_url())))?;
    if reply.status().is_success() { Ok(()) } else { Err(format!("The reply was {}.", reply.status())) }
}

fn sign(secret: &[u8], id: &str, timestamp: i64, body: &str) -> Result<String, String> {
    let mut mac = Hmac::<Sha256>::new_from_slice(secret).map_err(|error| error.to_string())?;
    mac.update(format!("{id}.{timestamp}.{body}").as_bytes());
    Ok(format!("v1,{}", BASE64.encode(&mac.finalize().into_bytes())))
}

/// Jittered, so that an endpoint that comes back is not met by all of its backlog at once.
fn retry_in(attempts: i32) -> Option<Duration> {
    let seconds = RETRIES.get(usize::try_from(attempts - 1).ok()?)?;
    Some(Duration::from_secs(*seconds).mul_f64(rand::random_range(0.8..1.2)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_signature_matches_the_standards_own_example() {
        let secret = BASE64.decode(b"MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw").unwrap();
        let signature = sign(&secret, "msg_p5jXN8AQM9LWM0D4loKWxJek", 1_614_265_330, r#"{"test": 2432232314}"#);
        assert_eq!(signature.unwrap(), "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=");
    }

    #[test]
    fn retries_run_out() {
        assert!(retry_in(1).is_some() && retry_in(10).is_some());
        assert_eq!(retry_in(11), None);
    }
}
