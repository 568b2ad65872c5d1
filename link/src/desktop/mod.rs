//! What a program with sockets, threads and a disk has.

mod cache;
mod host;
mod packs;
mod socket;
mod tls;

use tokio::runtime::Runtime;

pub(crate) use cache::Cache;
pub use cache::trim_cache;
pub use host::Host;
pub use packs::{download, open_pack_at};
pub(crate) use socket::{Socket, connect, listen, speak, talk};

/// Where a guest's connections are tended. Dropping it ends them.
pub(crate) struct Network(Option<Runtime>);

impl Network {
    pub(crate) fn new() -> std::io::Result<Self> {
        Ok(Self(Some(tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?)))
    }

    pub(crate) fn spawn(&self, task: impl Future<Output = Option<()>> + Send + 'static) {
        _ = self.0.as_ref().map(|runtime| runtime.spawn(task));
    }
}

impl Drop for Network {
    fn drop(&mut self) {
        self.0.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

/// For a task that uses the disk, which would hold the connections up.
pub(crate) fn spawn_apart(task: impl Future<Output = ()> + Send + 'static) {
    std::thread::spawn(move || pollster::block_on(task));
}
