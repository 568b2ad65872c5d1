//! The event loop. It sleeps until there is input, a loaded tile or a moving camera.

mod session;
mod surface;

use std::time::Instant;

use glam::UVec2;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::WindowId;

use crate::bench::Flight;
use crate::{App, BenchReport, Error, Launch};
use session::{Ending, Session};

/// In logical pixels, where the monitor has room.
pub(crate) const FIRST_SIZE: UVec2 = UVec2::new(1920, 1080);

/// Opens the window, and returns when it is closed.
pub fn run(launch: Launch) -> Result<(), Error> {
    let ui = egui::Context::default();
    let app = App::new(&ui, launch)?;
    open(ui, app, None).map(drop)
}

/// With a flight, the window flies it and returns its report.
pub(crate) fn open(
    ui: egui::Context,
    app: App,
    flight: Option<Flight>,
) -> Result<Option<BenchReport>, Error> {
    let mut builder = EventLoop::with_user_event();
    // Under Wayland winit gets no dropped files, so XWayland is used where it runs.
    #[cfg(all(unix, not(target_vendor = "apple")))]
    match ["DISPLAY", "WAYLAND_DISPLAY"]
        .map(|name| std::env::var_os(name).is_some_and(|value| !value.is_empty()))
    {
        [true, _] => _ = winit::platform::x11::EventLoopBuilderExtX11::with_x11(&mut builder),
        [false, true] => {}
        [false, false] => {
            return Err(Error::NoWindow("neither DISPLAY nor WAYLAND_DISPLAY is set".to_owned()));
        }
    }
    let events = builder.build().map_err(no_window)?;
    let waker = events.create_proxy();
    ui.set_request_repaint_callback(move |request| {
        // Sending fails only once the loop has ended.
        _ = Instant::now().checked_add(request.delay).map(|when| waker.send_event(when));
    });
    let mut handler = Handler { waiting: Some((ui, app, flight)), session: None, ending: Ok(None) };
    events.run_app(&mut handler).map_err(no_window)?;
    handler.ending
}

/// winit starts some messages with a place in its own source, which tells a user nothing.
fn no_window(cause: impl ToString) -> Error {
    let cause = cause.to_string();
    let plain = cause.strip_prefix("os error at ").and_then(|rest| rest.split_once(": "));
    Error::NoWindow(plain.map_or(cause.as_str(), |(_, message)| message).trim_end_matches('.').to_owned())
}

struct Handler {
    /// Until the platform lets a window be made.
    waiting: Option<(egui::Context, App, Option<Flight>)>,
    session: Option<Session>,
    ending: Ending,
}

impl Handler {
    fn end(&mut self, events: &ActiveEventLoop, ending: Ending) {
        self.ending = ending;
        events.exit();
    }
}

/// The user event is the time by which a frame is wanted.
impl ApplicationHandler<Instant> for Handler {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if let Some((ui, app, flight)) = self.waiting.take() {
            match Session::new(events, ui, app, flight) {
                Ok(session) => self.session = Some(session),
                Err(error) => self.end(events, Err(error)),
            }
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, when: Instant) {
        if let Some(session) = &mut self.session {
            session.want_frame(when);
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let session = self.session.as_mut().filter(|_| !events.exiting());
        if let Some(ending) = session.and_then(|session| session.handle(&event)) {
            self.end(events, ending);
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let wake_at = self.session.as_mut().and_then(Session::schedule);
        events.set_control_flow(wake_at.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    /// The surface must go while the display is still connected.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.session = None;
    }
}
