//! The event loop. It sleeps until there is input, a loaded tile or a moving camera.

mod session;

use std::time::Instant;

use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::WindowId;

use crate::bench::Flight;
use crate::{App, BenchReport, Error, Launch};
use session::{Ending, Role, Session};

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
    wake_for(&ui, Role::Main, waker.clone());
    let mut handler =
        Handler { app, waiting: Some((ui, flight)), sessions: Vec::new(), waker, ending: Ok(None) };
    events.run_app(&mut handler).map_err(no_window)?;
    handler.ending
}

fn wake_for(ui: &egui::Context, role: Role, waker: EventLoopProxy<(Role, Instant)>) {
    ui.set_request_repaint_callback(move |request| {
        // Sending fails only once the loop has ended.
        _ = Instant::now().checked_add(request.delay).map(|when| waker.send_event((role, when)));
    });
}

/// winit starts some messages with a place in its own source, which tells a user nothing.
fn no_window(cause: impl ToString) -> Error {
    let cause = cause.to_string();
    let plain = cause.strip_prefix("os error at ").and_then(|rest| rest.split_once(": "));
    Error::NoWindow(plain.map_or(cause.as_str(), |(_, message)| message).trim_end_matches('.').to_owned())
}

struct Handler {
    app: App,
    /// Until the platform lets a window be made.
    waiting: Option<(egui::Context, Option<Flight>)>,
    sessions: Vec<Session>,
    waker: EventLoopProxy<(Role, Instant)>,
    ending: Ending,
}

impl Handler {
    /// The TV's end is not the program's.
    fn end(&mut self, events: &ActiveEventLoop, role: Role, ending: Ending) {
        if role == Role::Main {
            self.ending = ending;
            return events.exit();
        }
        self.app.play.iter_mut().for_each(|play| play.tv = None);
        ending.err().into_iter().for_each(|error| self.app.notify(error.to_string(), true));
        self.sessions.iter_mut().for_each(|session| session.want_frame(Instant::now()));
    }

    fn open(&mut self, events: &ActiveEventLoop, role: Role, ui: egui::Context, flight: Option<Flight>) {
        match Session::new(events, role, ui, &mut self.app, flight) {
            Ok(session) => self.sessions.push(session),
            Err(error) => self.end(events, role, Err(error)),
        }
    }

    /// The TV has a window for just as long as the app has a TV.
    fn follow_tv(&mut self, events: &ActiveEventLoop) {
        if self.app.play.as_ref().is_none_or(|play| play.tv.is_none()) {
            self.sessions.retain(|session| session.role != Role::Tv);
        } else if self.sessions.iter().all(|session| session.role != Role::Tv) {
            let ui = egui::Context::default();
            wake_for(&ui, Role::Tv, self.waker.clone());
            self.open(events, Role::Tv, ui, None);
        }
    }
}

/// The user event is a window, and the time by which it wants a frame.
impl ApplicationHandler<(Role, Instant)> for Handler {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if let Some((ui, flight)) = self.waiting.take() {
            self.open(events, Role::Main, ui, flight);
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, (role, when): (Role, Instant)) {
        self.sessions
            .iter_mut()
            .filter(|session| session.role == role)
            .for_each(|session| session.want_frame(when));
    }

    fn window_event(&mut self, events: &ActiveEventLoop, window: WindowId, event: WindowEvent) {
        let session =
            self.sessions.iter_mut().find(|session| session.id() == window).filter(|_| !events.exiting());
        if let Some((role, ending)) =
            session.and_then(|session| Some((session.role, session.handle(&mut self.app, &event)?)))
        {
            self.end(events, role, ending);
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        self.follow_tv(events);
        self.app.release();
        let wake_at = self.sessions.iter_mut().filter_map(Session::schedule).min();
        events.set_control_flow(wake_at.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    /// The surfaces must go while the display is still connected.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.sessions.clear();
    }
}
