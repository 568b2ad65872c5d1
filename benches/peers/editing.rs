//! A brush stroke in the editor, and the algebra of masks.

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use egui::{Event, Key, Modifiers, PointerButton, Pos2, Role, pos2, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use farscroll_table::{Person, Table};
use farscroll_viewer::{App, IMPORTER, Launch};
use farscroll_world::{Algebra, Area, DVec2, IVec2, Stencil, TileChange};

use crate::measure::{Bench, Target, median, row};

const SIDE: i32 = 4096;
const ROUNDS: usize = 9;
const TERRAINS: [&str; 7] = ["earth", "moss", "flagstones", "water", "boards", "sand", "tiles"];

fn milliseconds<T>(work: impl FnOnce() -> T) -> f64 {
    let started = Instant::now();
    black_box(work());
    started.elapsed().as_secs_f64() * 1e3
}

/// The app, with what its last frame cost and whether that changed the picture.
struct Painter(Harness<'static, (Option<App>, f64, bool)>);

impl Painter {
    /// On a group of 8 layers about the origin, at 64 px to a square. Groups of any size are alike there.
    fn new(bench: &Bench, side: i32) -> Result<Self> {
        let (path, area) = (
            bench.work.join(format!("edit-{side}.fsgame")),
            format!("{side}x{side} --at {0},{0}", -side / 2),
        );
        Table::create(&path, &[], IMPORTER)?;
        let layers = (1..).zip(TERRAINS).flat_map(|(seed, terrain)| {
            [
                format!("mask noise {area} --seed {seed} => @noise"),
                format!("weights new 0.6:{terrain} => %weights"),
                format!("layer generate @noise %weights => $g.{terrain}"),
            ]
        });
        let lines: Vec<String> =
            [format!("group new {area} --terrain rock => $g")].into_iter().chain(layers).collect();
        Table::open(&path, IMPORTER)?.set_up(&lines)?;
        let update = move |ui: &mut egui::Ui, (app, cost, has_changed): &mut (Option<App>, f64, bool)| {
            let launch = || Launch { file: Some(path.clone()), ..Launch::default() };
            let app =
                app.get_or_insert_with(|| App::new(ui.ctx(), launch()).expect("the game was just made"));
            *cost = milliseconds(|| {
                app.update(ui);
                *has_changed = app.frame().changes.iter().any(|change| matches!(change, TileChange::Add(..)));
            });
        };
        let builder = Harness::builder().with_size(vec2(1920.0, 1080.0)).with_step_dt(1.0 / 60.0);
        let mut painter = Self(builder.build_ui_state(update, (None, 0.0, false)));
        for event in [None, Some(Event::Text("show $g".to_owned()))] {
            event.into_iter().for_each(|event| painter.0.event(event));
            painter.0.key_press(Key::Enter);
            painter.0.run_steps(4);
        }
        painter.0.key_press(Key::Escape);
        painter.0.hover_at(painter.place(DVec2::ZERO)?);
        painter.0.run_steps(4);
        painter.0.event(Event::Zoom((64.0 / painter.app()?.camera().context("no tab")?.zoom) as f32));
        painter.0.run_steps(90);
        Ok(painter)
    }

    fn app(&self) -> Result<&App> {
        self.0.state().0.as_ref().context("no app")
    }

    fn place(&self, point: DVec2) -> Result<Pos2> {
        let point = self.app()?.camera().context("no tab")?.screen_from_world(point).as_vec2();
        Ok(pos2(point.x, point.y))
    }

    /// The mean of the frames that each paint one more square, and the frame that gives and saves the command.
    fn stroke(&mut self, round: usize) -> Result<[f64; 2]> {
        self.0.get_by_role_and_label(Role::Button, ["grass", "rug"][round % 2]).click();
        self.0.run_steps(4);
        while self.app()?.pending() > 0 {
            std::thread::sleep(Duration::from_millis(5));
            self.0.step();
        }
        let (mut costs, mut pos) = (Vec::new(), Pos2::ZERO);
        let button = |pos: Pos2, pressed: bool| Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        };
        for step in 0..20 {
            pos = self.place(DVec2::new(f64::from(step) - 9.5, f64::from(step / 2) - 4.5))?;
            self.0.event(if step == 0 { button(pos, true) } else { Event::PointerMoved(pos) });
            self.0.step();
            ensure!(self.0.state().2, "a square did not show in the next frame");
            costs.push(self.0.state().1);
        }
        let before = self.app()?.known().map(|known| known.revision());
        self.0.event(button(pos, false));
        self.0.step();
        ensure!(self.app()?.known().map(|known| known.revision()) != before, "the stroke gave no command");
        Ok([costs.iter().sum::<f64>() / costs.len() as f64, self.0.state().1])
    }
}

pub fn run(bench: &Bench) -> Result<()> {
    let mut painters = [Painter::new(bench, SIDE)?, Painter::new(bench, 64)?];
    let rounds = (0..ROUNDS).map(|round| Ok([painters[0].stroke(round)?, painters[1].stroke(round)?]));
    let rounds = rounds.collect::<Result<Vec<_>>>()?;
    drop(painters);
    let parts =
        [("A frame of a stroke", Target::AtMostTimes(1.1)), ("The frame that saves it", Target::None)];
    for (part, (what, target)) in parts.into_iter().enumerate() {
        let [large, small] = [0, 1].map(|size| median(rounds.iter().map(|round| round[size][part])));
        row(&format!("{what}, 4096x4096 by 8 layers"), "ms", large, Some(("64x64", small)), target);
    }
    algebra();
    commands(bench)
}

fn algebra() {
    let [a, b] = [1, 2].map(|seed| Stencil::noise(Area::new(IVec2::ZERO, IVec2::splat(SIDE)), seed, 8.0));
    let beside =
        |what: &str, work: &dyn Fn() -> Stencil, name: &str, other: &dyn Fn() -> Stencil, most: f64| {
            let rounds: Vec<[f64; 2]> =
                (0..ROUNDS).map(|_| [milliseconds(work), milliseconds(other)]).collect();
            let [ours, theirs] = [0, 1].map(|which| median(rounds.iter().map(|round| round[which])));
            row(&format!("{what}, 4096x4096"), "ms", ours, Some((name, theirs)), Target::AtMostTimes(most));
        };
    for how in [Algebra::Union, Algebra::Intersection, Algebra::Difference] {
        beside(&format!("{how:?}"), &|| a.combined(&b, how), "a copy", &|| a.clone(), 3.0);
    }
    beside("Invert", &|| a.inverted(), "a copy", &|| a.clone(), 3.0);
    beside("Threshold", &|| a.at_least(Stencil::HALF), "a copy", &|| a.clone(), 3.0);
    let near = a.on(a.area().grown(-1));
    for radius in [30, 1000] {
        let far = a.on(a.area().grown(-i32::from(radius)));
        beside(&format!("Grow by {radius} to"), &|| far.grown(radius), "by 1", &|| near.grown(1), 1.1);
    }
    beside("Grow by 100 from", &|| a.grown(100), "by 1", &|| a.grown(1), 1.1);
}

/// Each round has other values, since a game keeps equal ones once.
fn commands(bench: &Bench) -> Result<()> {
    let path = bench.work.join("masks.fsgame");
    Table::create(&path, &[], IMPORTER)?;
    let mut table = Table::open(&path, IMPORTER)?;
    let mut time = |line: String| -> Result<f64> {
        let mut outcome = Ok(Default::default());
        let cost = milliseconds(|| outcome = table.run(Person::Gm, &line).outcome);
        Ok(outcome.map(|_| cost)?)
    };
    time(format!("mask noise {SIDE}x{SIDE} --seed 99 => @b"))?;
    let lines = ["mask intersect @a @b => @c", "mask threshold @a 0.5 => @c", "mask grow @c 30"];
    let rounds = (0..ROUNDS).map(|seed| {
        time(format!("mask noise {SIDE}x{SIDE} --seed {seed} => @a"))?;
        lines.iter().map(|&line| time(line.to_owned())).collect::<Result<Vec<f64>>>()
    });
    let rounds = rounds.collect::<Result<Vec<_>>>()?;
    for (place, line) in lines.iter().enumerate() {
        row(
            &format!("`{line}`, saved"),
            "ms",
            median(rounds.iter().map(|round| round[place])),
            None,
            Target::None,
        );
    }
    Ok(())
}
