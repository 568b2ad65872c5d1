//! Serving a game.
//!
//! One thread runs commands, and never waits for a socket or makes a tile. One more tends every connection,
//! and others blank tiles.

mod addresses;
mod allowance;
mod art;
mod commands;
mod connection;
mod porch;

use std::net::{SocketAddr, TcpListener};
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};

use farscroll_table::Address;
use tokio::runtime::Runtime;

use super::tls;
use crate::{Error, HostOptions, SharedHall};
use commands::Job;

/// Dropping it disconnects everyone. The hall must not be locked then.
pub struct Host {
    listening: SocketAddr,
    addresses: Vec<Address>,
    jobs: mpsc::Sender<Job>,
    commands: Option<JoinHandle<()>>,
    network: Option<Runtime>,
}

impl Host {
    /// `on_change` is called from another thread when guests have changed the game, or come or gone.
    pub fn start(
        hall: &SharedHall,
        options: &HostOptions,
        on_change: impl Fn() + Send + 'static,
    ) -> Result<Self, Error> {
        let failed = |cause: &dyn std::fmt::Display| Error::Hosting(cause.to_string());
        let (wanted, public_url) =
            (addresses::to_listen_at(&options.listen)?, addresses::public(&options.public_url)?);
        let listener = TcpListener::bind(wanted).map_err(|cause| match cause.kind() {
            std::io::ErrorKind::AddrInUse => {
                failed(&format!("another program is using port {}; choose another port", wanted.port()))
            }
            _ => failed(&format!("{wanted}: {cause}")),
        })?;
        let listening = listener
            .set_nonblocking(true)
            .and_then(|()| listener.local_addr())
            .map_err(|cause| failed(&cause))?;

        let mut hosting = hall.lock().table().game().hosting().cloned().unwrap_or_default();
        let (identity, pin) = tls::identity(&mut hosting)
            .map_err(|cause| failed(&format!("the game's certificate: {cause}")))?;
        let porch = porch::Porch::new(public_url.as_ref());
        let addresses: Vec<Address> = public_url.into_iter().chain(addresses::own(listening, &pin)).collect();
        hosting.addresses.clone_from(&addresses);
        (hosting.listen, hosting.public_url) = (options.listen.clone(), options.public_url.clone());
        hall.lock()
            .table_mut()
            .set_hosting(hosting)
            .map_err(|cause| failed(&format!("the game cannot be saved: {cause}")))?;

        let mut builder = tokio::runtime::Builder::new_multi_thread();
        // A core is left for commands.
        let painters = thread::available_parallelism().map_or(1, usize::from).saturating_sub(1).clamp(1, 8);
        let network = builder
            .worker_threads(1)
            .max_blocking_threads(painters)
            .enable_all()
            .build()
            .map_err(|cause| failed(&cause))?;
        let listener = {
            let _within = network.enter();
            tokio::net::TcpListener::from_std(listener)
        }
        .map_err(|cause| failed(&cause))?;
        let (jobs, waiting) = mpsc::channel();
        network.spawn(connection::accept(
            listener,
            connection::Door::new(identity, porch, jobs.clone(), Arc::clone(hall)),
        ));
        let hall = Arc::clone(hall);
        let commands = Some(thread::spawn(move || commands::serve(&hall, &waiting, on_change)));
        Ok(Self { listening, addresses, jobs, commands, network: Some(network) })
    }

    pub fn listening(&self) -> SocketAddr {
        self.listening
    }

    /// Where it can be reached, the best first.
    pub fn addresses(&self) -> &[Address] {
        &self.addresses
    }

    /// For after a command that was given to the hall directly, which may have left far ground to tell.
    pub fn nudge(&self) {
        // It fails only once the host has stopped.
        _ = self.jobs.send(Job::Nudge);
    }

    /// Whether the thread that runs commands has ended, which only a bug can make it do.
    pub fn has_failed(&self) -> bool {
        self.commands.as_ref().is_some_and(JoinHandle::is_finished)
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        drop(self.network.take());
        _ = self.jobs.send(Job::Stop);
        _ = self.commands.take().map(JoinHandle::join);
    }
}
