//! Accepts connections. No client needs a key to open one, so none may hold one idle, and their number is capped.

use std::collections::BTreeMap;
use std::pin::pin;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use nix::sys::resource::{Resource, getrlimit};
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};
use tokio_io_timeout::TimeoutStream;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tower::ServiceExt;

const MAX_CONNECTIONS: u64 = 10_000;
const FIRST_REQUEST: Duration = Duration::from_secs(10);
/// Longer than load balancers keep an idle connection, so that it is they who close it.
const NEXT_REQUEST: Duration = Duration::from_secs(75);
/// How long a client may leave a reply unread.
const WRITE_STALL: Duration = Duration::from_secs(30);
/// How long a client may go on sending a body that was refused. Closing on it would lose the refusal.
const LINGER: Duration = Duration::from_secs(10);
const RETRY: Duration = Duration::from_millis(50);

/// What ends each connection, by when it last had a request.
#[derive(Default)]
struct Connections {
    by_use: Mutex<BTreeMap<u64, CancellationToken>>,
    clock: AtomicU64,
}

impl Connections {
    fn by_use(&self) -> MutexGuard<'_, BTreeMap<u64, CancellationToken>> {
        self.by_use.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn add(&self, ending: CancellationToken) -> u64 {
        let now = self.clock.fetch_add(1, Ordering::Relaxed);
        self.by_use().insert(now, ending);
        now
    }
}

/// Returns once `closing` is cancelled and the requests under way are answered.
pub async fn serve(listener: TcpListener, routes: Router, closing: CancellationToken) {
    // The other half of the descriptors is for Chrome's traffic, files and Postgres.
    let most = getrlimit(Resource::RLIMIT_NOFILE).map_or(MAX_CONNECTIONS, |(soft, _)| (soft / 2).min(MAX_CONNECTIONS));
    let (room, open, tasks) =
        (Arc::new(Semaphore::new(most as usize)), Arc::<Connections>::default(), TaskTracker::new());
    let accept = async {
        loop {
            let Ok((stream, _)) = listener.accept().await else {
                sleep(RETRY).await;
                continue;
            };
            let place = loop {
                if room.available_permits() == 0 {
                    open.by_use().pop_first().inspect(|(_, least_used)| least_used.cancel());
                }
                if let Ok(place) = timeout(RETRY, room.clone().acquire_owned()).await {
                    break place;
                }
            };
            let served = serve_one(stream, routes.clone(), open.clone(), closing.child_token(), NEXT_REQUEST);
            tasks.spawn(async move { (served.await, drop(place)) });
        }
    };
    closing.run_until_cancelled(accept).await;
    drop(listener);
    tasks.close();
    tasks.wait().await;
}

async fn serve_one(
    mut stream: TcpStream,
    routes: Router,
    open: Arc<Connections>,
    ending: CancellationToken,
    idle: Duration,
) {
    let _ = stream.set_nodelay(true);
    let opened_at = open.add(ending.clone());
    let used_at = AtomicU64::new(opened_at);
    let is_unused = || used_at.load(Ordering::Relaxed) == opened_at;
    let service = service_fn(|request| {
        let before = used_at.swap(open.add(ending.clone()), Ordering::Relaxed);
        open.by_use().remove(&before);
        routes.clone().oneshot(request)
    });
    let mut timed = TimeoutStream::new(&mut stream);
    timed.set_write_timeout(Some(WRITE_STALL));
    {
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(idle);
        let mut connection = pin!(http.serve_connection(TokioIo::new(Box::pin(timed)), service));
        let unwanted = async {
            if timeout(FIRST_REQUEST, ending.cancelled()).await.is_err() && !is_unused() {
                ending.cancelled().await;
            }
        };
        tokio::select! {
            _ = &mut connection => {}
            () = unwanted => if !is_unused() {
                connection.as_mut().graceful_shutdown();
                let _ = connection.await;
            },
        }
    }
    if !is_unused() {
        // A client that did not hear of the end would send its next request into the void.
        let _ = stream.shutdown().await;
        let mut nowhere = tokio::io::sink();
        ending.run_until_cancelled(timeout(LINGER, tokio::io::copy(&mut stream, &mut nowhere))).await;
    }
    open.by_use().remove(&used_at.load(Ordering::Relaxed));
}

#[cfg(test)]
mod tests {
    use tokio::io::AsyncReadExt;

    use super::*;

    #[tokio::test]
    async fn a_client_hears_at_once_that_its_idle_connection_has_ended() {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let mut client = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
        client.write_all(b"GET / HTTP/1.1\r\nhost: errand\r\n\r\n").await.unwrap();
        let (stream, idle) = (listener.accept().await.unwrap().0, Duration::from_millis(500));
        let served = tokio::spawn(serve_one(stream, Router::new(), Arc::default(), CancellationToken::new(), idle));

        let mut reply = String::new();
        client.read_to_string(&mut reply).await.unwrap();
        assert!(reply.starts_with("HTTP/1.1 404"), "{reply}");
        assert!(!served.is_finished(), "the end came only when lingering was over");
    }
}
