//! The real app and its panels, driven with no window.

use egui::{Event, Key, Modifiers, MouseWheelUnit, PointerButton, Pos2, pos2, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use farscroll_chunker::Options;
use farscroll_viewer::{App, Launch};
use farscroll_world::{Camera, dvec2};

use crate::support::*;

/// At 1366x768 and 125%.
const SCALE: f32 = 1.25;

struct Viewer(Harness<'static, Option<App>>, Desk);

impl Viewer {
    fn new() -> Self {
        let desk = Desk::new();
        let mut file = uvtt(60, 40, 24);
        file["line_of_sight"] = serde_json::json!([[point(25.0, 20.0), point(35.0, 20.0)]]);
        desk.chunk(&desk.write("map.uvtt", file.to_string()), &Options::default());
        let path = desk.path("out.fspack");
        let builder = Harness::builder()
            .with_size(vec2(1366.0, 768.0) / SCALE)
            .with_pixels_per_point(SCALE)
            .with_step_dt(1.0 / 60.0);
        let update = move |ui: &mut egui::Ui, app: &mut Option<App>| {
            let launch = || Launch {
                file: Some(path.clone()),
                framing: looking(dvec2(30.0, 20.0), 50.0),
                ..Launch::default()
            };
            app.get_or_insert_with(|| App::new(ui.ctx(), launch()).unwrap()).update(ui);
        };
        Self(builder.with_max_steps(600).build_ui_state(update, None), desk)
    }

    fn app(&mut self) -> &mut App {
        self.0.state_mut().as_mut().unwrap()
    }

    /// The camera, once it is at rest. This fails if it never is.
    fn camera(&mut self) -> Camera {
        self.0.run();
        self.app().camera().unwrap()
    }

    fn scroll(&mut self, unit: MouseWheelUnit, x: f32, y: f32) {
        self.0.event(Event::MouseWheel {
            unit,
            delta: vec2(x, y),
            phase: egui::TouchPhase::Move,
            source: egui::MouseWheelSource::Unknown,
            modifiers: Modifiers::NONE,
        });
    }

    fn button(&mut self, button: PointerButton, pos: Pos2, pressed: bool) {
        self.0.hover_at(pos);
        self.0.run_steps(20);
        self.0.event(Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE });
        self.0.step();
    }

    /// How many marks and labels a fully loaded frame has.
    fn overlays(&mut self) -> (usize, usize) {
        self.0.run_steps(3);
        let frame =
            eventually("loading to end", || Some(self.app().frame()).filter(|frame| frame.pending == 0));
        (frame.picture.marks.len() + frame.picture.ground.len(), frame.picture.labels.len())
    }
}

#[test]
fn the_wheel_zooms_smoothly_at_the_pointer_within_limits() {
    let mut viewer = Viewer::new();
    let (before, on_screen) = (viewer.camera(), dvec2(250.0, 125.0));
    assert_eq!(before.screen.to_array(), [1366, 768]);
    viewer.0.hover_at(pos2(200.0, 100.0));
    viewer.scroll(MouseWheelUnit::Line, 0.0, 2.0);
    viewer.0.run_steps(2);
    assert!((50.1..78.0).contains(&viewer.app().camera().unwrap().zoom), "it should be on its way");
    let after = viewer.camera();
    assert_eq!(after.zoom, 50.0 * 1.25 * 1.25);
    assert!(after.world_from_screen(on_screen).abs_diff_eq(before.world_from_screen(on_screen), 1e-9));
    viewer.scroll(MouseWheelUnit::Line, 0.0, 1e5);
    assert_eq!(viewer.camera().zoom, 24.0 * 8.0);
    viewer.scroll(MouseWheelUnit::Line, 0.0, -1e5);
    assert!((viewer.camera().zoom - 768.0 / 40.0 / 3.0).abs() < 1e-9);
}

#[test]
fn every_button_drags_the_ground_with_the_pointer() {
    for button in [PointerButton::Primary, PointerButton::Secondary, PointerButton::Middle] {
        let mut viewer = Viewer::new();
        viewer.button(button, pos2(400.0, 300.0), true);
        viewer.button(button, pos2(480.0, 260.0), false);
        assert!(
            viewer.camera().centre.abs_diff_eq(dvec2(28.0, 21.0), 1e-6),
            "{button:?}: {:?}",
            viewer.camera()
        );
    }
}

#[test]
fn a_drag_within_one_frame_counts_and_one_that_starts_on_a_panel_does_not() {
    let mut viewer = Viewer::new();
    viewer.camera();
    let on_toolbar = viewer.0.get_by_label_contains("Zoom").rect().center();
    for from in [pos2(400.0, 300.0), on_toolbar] {
        let button = |pos, pressed| Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        };
        let to = from - vec2(40.0, 80.0);
        viewer.0.input_mut().events.extend([button(from, true), Event::PointerMoved(to), button(to, false)]);
        assert!(viewer.camera().centre.abs_diff_eq(dvec2(31.0, 22.0), 1e-6), "{:?}", viewer.camera());
        viewer.0.run_steps(20);
    }
}

#[test]
fn two_fingers_and_keys_pan_and_home_shows_the_whole_map() {
    let mut viewer = Viewer::new();
    viewer.0.hover_at(pos2(200.0, 100.0));
    viewer.scroll(MouseWheelUnit::Point, -40.0, 80.0);
    assert_eq!((viewer.camera().centre, viewer.camera().zoom), (dvec2(31.0, 18.0), 50.0));
    viewer.0.key_down(Key::D);
    viewer.0.run_steps(300);
    viewer.0.key_up(Key::D);
    assert_eq!(viewer.camera().centre, dvec2(60.0, 18.0), "the map stays in sight");
    viewer.0.key_press(Key::Home);
    let whole =
        viewer.camera().rect_on_screen(farscroll_world::Rect::new(dvec2(0.0, 0.0), dvec2(60.0, 40.0)));
    assert_eq!([whole.min.round(), whole.max.round()], [dvec2(155.0, 0.0), dvec2(1211.0, 704.0)]);
    viewer.0.get_by_label("100%").click();
    assert_eq!(viewer.camera().zoom, 24.0);
}

#[test]
fn a_touchpad_that_scrolls_by_lines_pans_and_the_wheel_still_zooms() {
    let mut viewer = Viewer::new();
    viewer.0.hover_at(pos2(200.0, 100.0));
    viewer.scroll(MouseWheelUnit::Line, 0.4, 0.4);
    viewer.scroll(MouseWheelUnit::Line, 0.0, 0.4);
    assert_eq!((viewer.camera().centre, viewer.camera().zoom), (dvec2(29.5, 19.0), 50.0));
    viewer.scroll(MouseWheelUnit::Line, 0.0, 1.0);
    assert_eq!(viewer.camera().zoom, 62.5);
}

#[test]
fn buttons_and_keys_switch_the_overlays() {
    let mut viewer = Viewer::new();
    for (label, key) in [("Grid", Key::G), ("Walls", Key::V), ("Chunks", Key::C)] {
        assert_eq!(viewer.overlays(), (0, 0));
        viewer.0.get_by_label(label).click();
        let (marks, labels) = viewer.overlays();
        assert!(marks > 0 && (labels > 0) == (label == "Chunks"), "{label}");
        viewer.0.key_press(key);
    }
    viewer.0.get_by_label("Stats").click();
    viewer.0.run_steps(3);
    viewer.0.get_by_label_contains("of 96 MB");
}

#[derive(Debug)]
struct Dropped(std::path::PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &std::path::Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        Err("the viewer reads files by path".to_owned())
    }
}

#[test]
fn a_dropped_file_that_cannot_be_opened_is_named_and_the_map_stays() {
    let mut viewer = Viewer::new();
    let bad = viewer.1.write("bad.fspack", b"PK\x03\x04 and no more");
    viewer.0.input_mut().dropped_files.push(std::sync::Arc::new(Dropped(bad)));
    eventually("the notice", || {
        viewer.0.step();
        viewer.0.query_by_label_contains("bad.fspack: not a pack").map(drop)
    });
    assert_eq!(viewer.app().title().as_deref(), Some("map"));
    viewer.0.key_press(Key::Escape);
    viewer.0.run_steps(3);
    assert!(viewer.0.query_by_label_contains("bad.fspack").is_none());
}
