//! One open window: its events go to the app, and the app's frames to its surface.

use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::{Key, KeyboardShortcut, Modifiers};
use farscroll_renderer::{Gpu, GpuChoice, GpuError};
use glam::UVec2;
use winit::dpi::{LogicalSize, PhysicalSize};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, OwnedDisplayHandle};
use winit::window::{Fullscreen, Window, WindowAttributes, WindowId};

use super::no_window;
use crate::app::{NAME, Switch};
use crate::bench::{self, Flight};
use crate::play::Play;
use crate::showing::FIRST_SIZE;
use crate::stage::Shot;
use crate::{App, BenchReport, Error, Surface, Unready};

const RESTART_GRAPHICS: KeyboardShortcut =
    KeyboardShortcut::new(Modifiers::COMMAND.plus(Modifiers::SHIFT), Key::F5);
/// A driver that is being reset or updated is gone for some seconds.
const REBUILD_ATTEMPTS: u32 = 20;
const BETWEEN_REBUILDS: Duration = Duration::from_millis(500);

/// How the window ends: closed, with a flight's report, or failed.
pub(super) type Ending = Result<Option<BenchReport>, Error>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    Main,
    /// The party's view.
    Tv,
}

pub(super) struct Session {
    pub(super) role: Role,
    surface: Option<Surface>,
    /// Attempts to get a surface since a frame was last drawn.
    rebuilds: u32,
    input: egui_winit::State,
    window: Arc<Window>,
    display: OwnedDisplayHandle,
    ui: egui::Context,
    flight: Option<Flight>,
    title: String,
    wanted_at: Option<Instant>,
    /// Frames keep to the monitor's rate even where presenting does not wait for it.
    not_before: Instant,
    frame_gap: Duration,
    has_been_sharp: bool,
}

fn attributes(events: &ActiveEventLoop, role: Role, is_flight: bool) -> WindowAttributes {
    let attributes =
        Window::default_attributes().with_title(NAME).with_min_inner_size(LogicalSize::new(640, 360));
    if role == Role::Tv {
        let other =
            events.available_monitors().find(|monitor| Some(monitor) != events.primary_monitor().as_ref());
        let attributes = attributes.with_inner_size(LogicalSize::new(960, 540)).with_active(false);
        return other
            .into_iter()
            .fold(attributes, |attributes, monitor| attributes.with_position(monitor.position()));
    }
    if is_flight {
        return attributes
            .with_inner_size(PhysicalSize::new(bench::SCREEN.x, bench::SCREEN.y))
            .with_resizable(false)
            .with_decorations(false);
    }
    let monitor = events.primary_monitor().or_else(|| events.available_monitors().next());
    let room = monitor
        .map(|monitor| monitor.size().to_logical::<u32>(monitor.scale_factor()))
        .map(|size| UVec2::new(size.width, size.height));
    let size = room.filter(|room| room.min_element() > 0).map_or(FIRST_SIZE, |room| room.min(FIRST_SIZE));
    attributes.with_inner_size(LogicalSize::new(size.x, size.y)).with_maximized(Some(size) == room)
}

fn inner_size(window: &Window) -> UVec2 {
    <[u32; 2]>::from(window.inner_size()).into()
}

impl Session {
    pub(super) fn new(
        events: &ActiveEventLoop,
        role: Role,
        ui: egui::Context,
        app: &mut App,
        flight: Option<Flight>,
    ) -> Result<Self, Error> {
        let window =
            Arc::new(events.create_window(attributes(events, role, flight.is_some())).map_err(no_window)?);
        if role == Role::Main {
            app.resize(inner_size(&window));
            if let Some((shot, showing)) = app.shot().zip(app.showing.as_mut()).filter(|_| flight.is_none()) {
                showing.stage.warm_up(&shot);
            }
        }
        let millihertz = window
            .current_monitor()
            .and_then(|monitor| monitor.refresh_rate_millihertz())
            .unwrap_or(0)
            .max(60_000);
        let mut session = Self {
            surface: None,
            rebuilds: 0,
            input: egui_winit::State::new(
                ui.clone(),
                egui::ViewportId::ROOT,
                &window,
                Some(window.scale_factor() as f32),
                None,
                Some(2048),
            ),
            window,
            display: events.owned_display_handle(),
            ui,
            role,
            flight,
            title: NAME.to_owned(),
            wanted_at: Some(Instant::now()),
            not_before: Instant::now(),
            // A little short, so that where presenting does wait, it sets the pace.
            frame_gap: Duration::from_secs(900) / millihertz,
            has_been_sharp: false,
        };
        session.build_surface(app)?;
        Ok(session)
    }

    pub(super) fn id(&self) -> WindowId {
        self.window.id()
    }

    fn build_surface(&mut self, app: &mut App) -> Result<(), GpuError> {
        // Two windows that both waited for their monitors would each get half of the frames.
        let waits = self.flight.is_none() && self.role == Role::Main;
        let present_mode = if waits { wgpu::PresentMode::AutoVsync } else { wgpu::PresentMode::AutoNoVsync };
        let describe =
            || wgpu::InstanceDescriptor::new_with_display_handle_from_env(Box::new(self.display.clone()));
        let surface = pollster::block_on(Gpu::find(GpuChoice::default(), describe, |gpu| {
            let surface =
                gpu.instance.create_surface(Arc::clone(&self.window)).map_err(|cause| cause.to_string())?;
            Surface::new(gpu, surface, inner_size(&self.window), present_mode)
        }))?;
        app.adapter = surface.gpu.name();
        tracing::info!("drawing with {}", app.adapter);
        self.surface = Some(surface);
        Ok(())
    }

    pub(super) fn want_frame(&mut self, when: Instant) {
        self.wanted_at = Some(self.wanted_at.map_or(when, |earlier| earlier.min(when)));
    }

    /// Asks for a frame if one is due, or else says when to look again.
    pub(super) fn schedule(&mut self) -> Option<Instant> {
        let due = self.wanted_at?.max(self.not_before);
        if due > Instant::now() {
            return Some(due);
        }
        self.wanted_at = None;
        // The system asks for a frame when the window shows again.
        if self.window.is_minimized() != Some(true) {
            self.window.request_redraw();
        }
        None
    }

    pub(super) fn handle(&mut self, app: &mut App, event: &WindowEvent) -> Option<Ending> {
        match event {
            WindowEvent::CloseRequested if self.role == Role::Main && !app.may_leave() => None,
            WindowEvent::CloseRequested | WindowEvent::Destroyed => Some(Ok(None)),
            WindowEvent::RedrawRequested => self.redraw(app).transpose().map(|ending| ending.map(Some)),
            _ => {
                if self.input.on_window_event(&self.window, event).repaint {
                    self.want_frame(Instant::now());
                }
                None
            }
        }
    }

    /// Replaces a lost surface and its device.
    fn rebuild(&mut self, app: &mut App) -> Result<(), GpuError> {
        self.surface = None;
        app.forget_textures();
        self.rebuilds += 1;
        self.want_frame(Instant::now() + if self.rebuilds == 1 { Duration::ZERO } else { BETWEEN_REBUILDS });
        let built = self.build_surface(app);
        if self.rebuilds < REBUILD_ATTEMPTS {
            return Ok(());
        }
        built.and(Err(GpuError::Failed("the graphics device keeps being lost".to_owned())))
    }

    fn redraw(&mut self, app: &mut App) -> Result<Option<BenchReport>, Error> {
        let flying = self.flight.as_mut().zip(app.showing.as_ref());
        let flown = flying.map(|(flight, showing)| flight.start_frame(showing.stage.land()));
        if flown.is_some() && self.window.inner_size() != PhysicalSize::new(bench::SCREEN.x, bench::SCREEN.y)
        {
            return Err(Error::NoWindow(format!(
                "the flight needs one of {}x{} px",
                bench::SCREEN.x,
                bench::SCREEN.y
            )));
        }
        let started = Instant::now();
        let path = self
            .flight
            .as_mut()
            .zip(app.play.as_mut().and_then(|play| play.live.known.table_mut()))
            .map(|(flight, table)| flight.play(table));
        match self.draw(app, flown, path.transpose()?.flatten()) {
            Ok((gpu, is_blurry)) => return self.after_frame(app, &gpu, started, is_blurry),
            Err(Unready::Hidden) => {}
            Err(Unready::TryAgain) => self.want_frame(started + self.frame_gap),
            Err(Unready::Lost) => self.rebuild(app)?,
        }
        Ok(None)
    }

    /// Runs the app for one frame, and presents it. Returns the device, and whether it was blurry.
    fn draw(
        &mut self,
        app: &mut App,
        flown: Option<Shot>,
        path: Option<crate::scene::Sketch>,
    ) -> Result<(Gpu, bool), Unready> {
        let surface = self.surface.as_mut().ok_or(Unready::Lost)?;
        let target = surface.acquire(inner_size(&self.window))?;
        let (gpu, started) = (surface.gpu.clone(), Instant::now());
        let mut output = self.ui.run_ui(self.input.take_egui_input(&self.window), |ui| {
            if ui.input_mut(|input| input.consume_shortcut(&RESTART_GRAPHICS)) {
                // This takes the same road as a real loss, in the middle of a frame.
                gpu.device.destroy();
                _ = gpu.finish();
            }
            if ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::F11)) {
                self.window.set_fullscreen(
                    self.window.fullscreen().is_none().then_some(Fullscreen::Borderless(None)),
                );
            }
            match (self.role, &mut app.play) {
                (Role::Main, _) => app.update(ui),
                (Role::Tv, Some(Play { tv: Some(tv), live, .. })) => tv.update(ui, live),
                (Role::Tv, _) => {}
            }
        });
        self.input.handle_platform_output(&self.window, std::mem::take(&mut output.platform_output));
        // The window may have changed size since the texture was taken.
        let frame = match (self.role, &mut app.play) {
            (Role::Main, play) => {
                play.as_mut().zip(path).into_iter().for_each(|(play, path)| play.sketch = Some(path));
                app.resize(surface.size());
                app.frame_from(flown.or(app.shot()))
            }
            (Role::Tv, Some(Play { tv: Some(tv), live, .. })) => {
                tv.screen = surface.size();
                tv.frame(live)
            }
            (Role::Tv, _) => return Err(Unready::Hidden),
        };
        let is_blurry = frame.blurry || app.showing.is_none();
        app.release();
        surface.painter.draw(&target.texture, frame, &self.ui, output);
        if !gpu.is_lost() {
            self.window.pre_present_notify();
            gpu.queue.present(target);
        }
        if !is_blurry && !self.has_been_sharp || app.is_on(Switch::Figures) {
            // The device reports its own failures, and a loss is met below.
            _ = gpu.finish();
            app.frame_time = started.elapsed();
            tracing::debug!("a frame took {} ms", app.frame_time.as_secs_f64() * 1e3);
        }
        if gpu.is_lost() { Err(Unready::Lost) } else { Ok((gpu, is_blurry)) }
    }

    fn after_frame(
        &mut self,
        app: &mut App,
        gpu: &Gpu,
        started: Instant,
        is_blurry: bool,
    ) -> Result<Option<BenchReport>, Error> {
        self.rebuilds = 0;
        self.retitle(app);
        app.release();
        if !is_blurry && !std::mem::replace(&mut self.has_been_sharp, true) {
            tracing::info!("first sharp frame");
        }
        if let Some(error) = app.take_launch_failure() {
            return Err(error);
        }
        let Some(flight) = &mut self.flight else {
            self.not_before = started + self.frame_gap;
            return Ok(None);
        };
        self.wanted_at = Some(started);
        let Some(showing) = &app.showing else { return Ok(None) };
        flight.end_frame(gpu, is_blurry, showing.stage.land(), showing.lens.as_ref())
    }

    fn retitle(&mut self, app: &App) {
        let title = if self.role == Role::Tv { format!("The party - {NAME}") } else { app.caption() };
        if title != self.title {
            self.window.set_title(&title);
            self.title = title;
        }
    }
}
