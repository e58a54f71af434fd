//! A network link to a test's database, which the test can cut.

use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;
use url::Url;

use super::postgres::Database;

pub struct Link {
    /// The database's address by way of this link.
    pub url: String,
    up: watch::Sender<bool>,
    _relay: AbortOnDropHandle<()>,
}

impl Link {
    pub async fn to(database: &Database) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let mut url = Url::parse(&database.url).unwrap();
        let port = url.port().unwrap();
        url.set_port(Some(listener.local_addr().unwrap().port())).unwrap();
        let (up, state) = watch::channel(true);
        let relay = tokio::spawn(async move {
            while let Ok((near, _)) = listener.accept().await {
                tokio::spawn(carry(near, port, state.clone()));
            }
        });
        Self { url: url.into(), up, _relay: AbortOnDropHandle::new(relay) }
    }

    /// Drops every connection, and each new one until it is mended.
    pub fn cut(&self) {
        self.up.send_replace(false);
    }

    pub fn mend(&self) {
        self.up.send_replace(true);
    }
}

async fn carry(mut near: TcpStream, port: u16, mut up: watch::Receiver<bool>) {
    let copy = async {
        let mut far = TcpStream::connect(("127.0.0.1", port)).await?;
        near.set_nodelay(true).and(far.set_nodelay(true))?;
        tokio::io::copy_bidirectional(&mut near, &mut far).await
    };
    tokio::select! {
        biased;
        _ = up.wait_for(|up| !up) => {}
        _ = copy => {}
    }
}
