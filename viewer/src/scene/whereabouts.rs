//! Where the game in a window is kept: on this machine, which may be hosting it, or at a host far away.

use std::cell::OnceCell;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use farscroll_link::{Guest, Host, HostOptions, SharedHall};
use farscroll_table::{Hall, Knowledge, Person, Table};
use parking_lot::{ArcMutexGuard, Mutex, RawMutex};

pub(crate) enum Whereabouts {
    Here(Here),
    Afar(Box<Guest>),
}

/// The window takes the hall when it first needs it, and keeps it until [`Whereabouts::release`]. So the game
/// holds still for a whole frame, and guests are served while that is drawn.
pub(crate) struct Here {
    /// It is let go before the host stops, which needs the hall.
    held: OnceCell<ArcMutexGuard<RawMutex, Hall>>,
    host: Option<Host>,
    shared: SharedHall,
}

impl Here {
    pub(crate) fn hall(&self) -> &Hall {
        if crate::IS_PAGE {
            unreachable!("a page opens no game")
        }
        self.held.get_or_init(|| self.shared.lock_arc())
    }

    pub(crate) fn hall_mut(&mut self) -> &mut Hall {
        self.hall();
        self.held.get_mut().expect("the hall has just been taken")
    }

    pub(crate) fn stop_hosting(&mut self) {
        (self.held, self.host) = (OnceCell::new(), None);
    }

    pub(crate) fn host(
        &mut self,
        options: &HostOptions,
        ui: egui::Context,
    ) -> Result<(), farscroll_link::Error> {
        self.stop_hosting();
        Host::start(&self.shared, options, move || ui.request_repaint()).map(|host| self.host = Some(host))
    }
}

impl From<Table> for Whereabouts {
    fn from(table: Table) -> Self {
        Self::Here(Here { held: OnceCell::new(), host: None, shared: Arc::new(Mutex::new(table.into())) })
    }
}

impl From<Guest> for Whereabouts {
    fn from(guest: Guest) -> Self {
        Self::Afar(guest.into())
    }
}

impl Whereabouts {
    pub(crate) fn here(&mut self) -> Option<&mut Here> {
        if let Self::Here(here) = self { Some(here) } else { None }
    }

    pub(crate) fn table(&self) -> Option<&Table> {
        if let Self::Here(here) = self { Some(here.hall().table()) } else { None }
    }

    pub(crate) fn table_mut(&mut self) -> Option<&mut Table> {
        Some(self.here()?.hall_mut().table_mut())
    }

    pub(crate) fn host(&self) -> Option<&Host> {
        if let Self::Here(here) = self { here.host.as_ref() } else { None }
    }

    pub(crate) fn guest(&self) -> Option<&Guest> {
        if let Self::Afar(guest) = self { Some(guest) } else { None }
    }

    /// Who sits at this window.
    pub(crate) fn person(&self) -> Person {
        self.guest().map_or(Person::Gm, |guest| guest.client.mirror.who())
    }

    /// After this, anything in the game may have changed.
    pub(crate) fn release(&mut self) {
        match self {
            Self::Here(here) => {
                let is_behind = here.held.get().is_some_and(|hall| hall.is_behind());
                here.held.take().into_iter().for_each(ArcMutexGuard::unlock_fair);
                here.host.iter().filter(|_| is_behind).for_each(Host::nudge);
            }
            Self::Afar(guest) => guest.flush(),
        }
    }
}

impl Deref for Whereabouts {
    type Target = dyn Knowledge;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::Here(here) => here.hall().table(),
            Self::Afar(guest) => &guest.client.mirror,
        }
    }
}

impl DerefMut for Whereabouts {
    fn deref_mut(&mut self) -> &mut Self::Target {
        match self {
            Self::Here(here) => here.hall_mut().table_mut(),
            Self::Afar(guest) => &mut guest.client.mirror,
        }
    }
}
