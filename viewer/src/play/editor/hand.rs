//! Follows the pointer on a tab, and makes one command of each gesture.

use std::sync::Arc;

use egui::{CursorIcon, Event, Key, PointerButton, Pos2, Response};
use farscroll_table::{ObjectId, colour_text, point_text, quoted};
use farscroll_world::{Area, Built, Camera, Paint, Placeable, Rect, Segment, Stencil};
use glam::{DVec2, IVec2};
use rustc_hash::FxHashSet;

use super::tools::{Tool, Tools, Way};
use super::{Play, Subject};
use crate::controls::{is_on_map, physical};
use crate::dialog::Prompt;
use crate::play::pointer::{REACH, SLOP};
use crate::scene::editing::Trace;

/// A longer stroke is given as several commands.
const MOST_POINTS: usize = 4000;

/// The layer that a tab's tools work on.
pub(super) struct Target {
    id: ObjectId,
    pub(super) layer: u32,
    built: Arc<Built>,
    /// The tab's own name, and the layer's in full.
    name: String,
    pub(super) layer_name: String,
    tools: Tools,
}

pub(super) struct Gesture {
    from: DVec2,
    holds: Held,
}

enum Held {
    /// The corners of a stroke, and the blocks that are painted ahead of its command.
    Brush(Paint, Vec<IVec2>, FxHashSet<IVec2>),
    Tool,
    /// By one point of it, which may be an end.
    Thing {
        line: Segment,
        grip: DVec2,
        is_end: bool,
    },
    /// A layer, and how far it has been moved ahead of its command.
    Border(u32, IVec2),
    /// A square of a mask. If the pointer wanders, the camera has it.
    Value {
        on_screen: Pos2,
    },
}

#[derive(Clone, Copy)]
struct Pointer {
    at: DVec2,
    on_screen: Pos2,
    /// Squares to a logical pixel.
    pixel: f64,
    snaps: bool,
}

pub(super) fn target(play: &Play) -> Option<Target> {
    let (tab, Subject::Ground((id, only), built)) = play.editor.tab().zip(play.editor.subject.as_ref())?
    else {
        return None;
    };
    let group = play.game().group(*id)?;
    let layer = only.or(tab.layer).and_then(|layer| group.layer(layer)).or(group.layers.get(group.top()))?;
    Some(Target {
        id: *id,
        layer: layer.id,
        built: Arc::clone(built),
        name: tab.name.clone(),
        layer_name: format!("{}.{}", play.game().objects[id].name, layer.name),
        tools: tab.tools.clone(),
    })
}

fn square(point: DVec2) -> IVec2 {
    point.floor().as_ivec2()
}

fn square_text(square: IVec2) -> String {
    point_text(square.as_dvec2())
}

impl Pointer {
    /// To half a square, or with Shift to a hundredth.
    fn round(&self, point: DVec2) -> DVec2 {
        let step = if self.snaps { 0.5 } else { 0.01 };
        (point / step).round() * step
    }

    fn reach(&self) -> f64 {
        (REACH * self.pixel).min(1.0)
    }

    fn thing(&self, built: &Built) -> Option<Placeable> {
        let near = built.placeables(Rect::about(self.at, self.reach())).into_iter();
        Placeable::nearest(near.map(|(.., thing)| ((), thing)), self.at, self.reach())
            .map(|((), thing)| thing)
    }

    /// The end of a wall or a door that is near a point, so that the two meet. Failing that, as [`Self::round`].
    fn corner(&self, built: &Built, point: DVec2, but: Option<DVec2>) -> DVec2 {
        let reach = self.reach().min(0.25);
        let lines = built.placeables(Rect::about(point, reach)).into_iter().map(|(.., thing)| thing.line());
        let ends = lines.filter(|line| line.length() > 0.0).flat_map(|line| [line.from, line.to]);
        // Most walls run along the grid, so its corners draw harder than the points between them.
        let half = self.round(point);
        let is_whole = (point - point.round()).abs().cmplt(DVec2::splat(if self.snaps { 0.35 } else { 0.0 }));
        ends.filter(|&end| self.snaps && end.distance(point) <= reach && Some(end) != but)
            .min_by(|a, b| a.distance(point).total_cmp(&b.distance(point)))
            .unwrap_or(DVec2::select(is_whole, point.round(), half))
    }

    /// The layer whose border is nearest, if that is within reach.
    fn border(&self, play: &Play) -> Option<u32> {
        let borders =
            play.editor.borders.iter().map(|border| (border.distance(self.at, self.pixel), border.layer));
        borders
            .filter(|&(distance, _)| distance <= 6.0)
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, layer)| layer)
    }
}

/// From corner to corner, or else one square, along the side of a canvas that is nearest to `from`.
fn exit(canvas: Area, from: DVec2, to: DVec2) -> Segment {
    let (sides, last) = (canvas.rect().sides().into_iter(), canvas.end - 1);
    let side = sides.min_by(|a, b| a.distance(from).total_cmp(&b.distance(from)));
    let along = |Rect { min, max }| {
        Segment { from: min, to: max }.map(|end| side.map_or(end, |side| side.nearest(end).round()))
    };
    let dragged = along(Rect::between(from, to));
    if dragged.length() > 0.0 {
        dragged
    } else {
        along(Area::of(square(from).clamp(canvas.min, last)).rect())
    }
}

impl Target {
    /// What a gesture would do if it ended at the pointer: as a drawing, and as a command.
    fn outcome(
        &self,
        play: &Play,
        Gesture { from, holds }: &Gesture,
        pointer: &Pointer,
    ) -> Option<(Trace, String)> {
        let (Self { built, name, layer_name: layer, tools, .. }, to) = (self, pointer.at);
        let ends = |line: Segment| format!("{} {}", point_text(line.from), point_text(line.to));
        let (here, spot) = (point_text(pointer.round(to)), Trace::Spot(pointer.round(to)));
        let option = |name: &str, value: String, is_plain: bool| {
            if is_plain { String::new() } else { format!(" --{name} {value}") }
        };
        Some(match (holds, tools.tool) {
            (&Held::Border(id, by), _) => {
                let own = &play.game().group(self.id)?.layer(id)?.name;
                (Trace::Moved(id, by), format!("layer move {name}.{own} {}", square_text(by)))
            }
            (&Held::Thing { line, grip, is_end }, _) => {
                let goal = if is_end {
                    pointer.corner(built, to, Some(grip))
                } else {
                    grip + pointer.round(to - from)
                };
                let moved = line.map(|end| if is_end && end != grip { end } else { end + goal - grip });
                let words = format!("place move {name} {}", ends(Segment { from: grip, to: goal }));
                (Trace::Line(moved), words + if is_end { " --end" } else { "" })
            }
            (_, Some(Tool::Paint(paint))) => {
                let (_, word) = play.game().paints().find(|(own, _)| *own == paint)?;
                let (first, last) = (square(*from), square(to));
                match (holds, tools.way) {
                    (_, Way::Rectangle) => (
                        Trace::Squares(Area::of(first).union(Area::of(last))),
                        format!("cell rect {layer} {word} {} {}", square_text(first), square_text(last)),
                    ),
                    (_, Way::Fill) => (
                        Trace::Squares(Area::of(last)),
                        format!(
                            "cell flood {layer} {word} {}{}",
                            square_text(last),
                            if name == layer { " --alone" } else { "" }
                        ),
                    ),
                    (holds, Way::Brush) => {
                        let corners = if let Held::Brush(_, corners, _) = holds { &corners[..] } else { &[] };
                        let corners: Vec<String> = corners.iter().copied().map(square_text).collect();
                        let size = option("size", tools.side.to_string(), tools.side == 1);
                        (
                            Trace::Squares(Area::stroke(last, last, tools.side).next()?),
                            format!("cell paint {layer} {word} {}{size}", corners.join(" ")),
                        )
                    }
                }
            }
            (_, Some(tool @ (Tool::Wall | Tool::Door))) => {
                let line = Segment { from: *from, to }.map(|end| pointer.corner(built, end, None));
                let (what, kind) =
                    if tool == Tool::Wall { ("wall", tools.wall) } else { ("door", tools.door) };
                let kind = option("kind", kind.to_owned(), kind == what);
                (Trace::Line(line), format!("place {what} {layer} {}{kind}", ends(line)))
            }
            (_, Some(Tool::Exit)) => {
                let line = exit(built.canvas(), *from, to);
                (Trace::Line(line), format!("place exit {layer} {}", ends(line)))
            }
            (_, Some(Tool::Light)) => {
                let colour =
                    option("colour", colour_text(tools.colour.unwrap_or_default()), tools.colour.is_none());
                (
                    spot,
                    format!("place light {layer} {here} --radii {}{colour}", point_text(tools.radii.into())),
                )
            }
            (_, Some(Tool::Note)) => (spot, format!("place note {layer} {here}")),
            (_, Some(Tool::Prop)) => {
                let size = option("size", tools.prop_size.to_string(), tools.prop_size == 1.0);
                let turn = option("turn", tools.prop_turn.to_string(), tools.prop_turn == 0.0);
                (
                    spot,
                    format!("place prop {layer} {} {here}{size}{turn}", play.game().kind_name(tools.prop?)),
                )
            }
            (_, tool) => {
                let line = pointer.thing(built)?.line();
                let at = point_text(grip(line, to));
                let words = match tool? {
                    Tool::Retype => format!("place retype {name} {at} {}", tools.retyped),
                    _ => format!("place remove {name} {at}"),
                };
                (Trace::Line(line), words)
            }
        })
    }

    fn paint(&self, paint: Paint, from: IVec2, to: IVec2) -> Vec<IVec2> {
        self.built.try_paint(self.layer, Area::stroke(from, to, self.tools.side), paint)
    }
}

/// The point by which a command finds a line. It keeps clear of the ends, which others may share.
fn grip(line: Segment, near: DVec2) -> DVec2 {
    let short = line.map(|end| end.move_towards(line.middle(), 0.25));
    (short.nearest(near) * 1000.0).round() / 1000.0
}

/// Ends any gesture, and takes back what was shown ahead of its command.
pub(super) fn let_go(play: &mut Play) {
    let Some(((gesture, target), table)) =
        play.editor.gesture.take().zip(target(play)).zip(play.live.known.table())
    else {
        return;
    };
    match gesture.holds {
        Held::Brush(.., wet) => table.dry(&target.built, target.id, target.layer, wet),
        Held::Border(..) => {
            _ = table.game().group(target.id).map(|group| target.built.set_layers(&group.layers))
        }
        _ => {}
    }
}

fn press(play: &mut Play, pointer: &Pointer) -> Option<Held> {
    let Some(target) = target(play) else { return Some(Held::Value { on_screen: pointer.on_screen }) };
    let held = match target.tools.tool {
        None => Held::Border(pointer.border(play)?, IVec2::ZERO),
        Some(Tool::Paint(paint)) if target.tools.way == Way::Brush => {
            let first = square(pointer.at);
            Held::Brush(paint, vec![first], target.paint(paint, first, first).into_iter().collect())
        }
        Some(Tool::Move) => {
            let line = pointer.thing(&target.built)?.line();
            let is_near = |end: &DVec2| end.distance(pointer.at) < pointer.reach().min(line.length() / 3.0);
            let end = [line.from, line.to].into_iter().find(is_near);
            Held::Thing { line, grip: end.unwrap_or(grip(line, pointer.at)), is_end: end.is_some() }
        }
        Some(_) => Held::Tool,
    };
    play.editor.took_press = true;
    Some(held)
}

fn drag(play: &mut Play, pointer: &Pointer) -> Option<()> {
    let (target, Gesture { from, holds }) = (target(play)?, play.editor.gesture.as_mut()?);
    match holds {
        Held::Brush(paint, corners, wet) => {
            let (last, next) = (*corners.last()?, square(pointer.at));
            wet.extend(target.paint(*paint, last, (next != last).then_some(next)?));
            // A stroke that goes straight on along a row or a column needs no corner.
            let goes_on =
                |before: IVec2| (last - before).signum() == (next - last).signum() && next.cmpeq(last).any();
            corners.truncate(
                corners.len() - usize::from(corners.iter().nth_back(1).copied().is_some_and(goes_on)),
            );
            corners.push(next);
            if corners.len() >= MOST_POINTS {
                finish(play, pointer);
                play.editor.gesture = Some(Gesture { from: pointer.at, holds: press(play, pointer)? });
            }
        }
        Held::Border(id, by) => {
            *by = (pointer.at - *from).round().as_ivec2();
            let mut layers = play.live.known.game().group(target.id)?.layers.clone();
            layers.iter_mut().find(|layer| layer.id == *id)?.at += *by;
            target.built.set_layers(&layers);
        }
        _ => {}
    }
    Some(())
}

fn finish(play: &mut Play, pointer: &Pointer) -> Option<()> {
    let given = give(play, pointer);
    let_go(play);
    given
}

fn give(play: &mut Play, pointer: &Pointer) -> Option<()> {
    let gesture = play.editor.gesture.as_ref()?;
    if let (Held::Value { on_screen }, Subject::Mask(stencil, _)) =
        (&gesture.holds, play.editor.subject.as_ref()?)
    {
        let (at, name) = (square(pointer.at), play.editor.tab()?.name.clone());
        let value = f64::from(stencil.get(at)) / f64::from(Stencil::ONE);
        let prompt = Prompt::new("This square's value, from 0 to 1", "Set", value.to_string());
        return (f64::from(on_screen.distance(pointer.on_screen)) <= SLOP).then(|| {
            play.ask(prompt, move |text| format!("mask set {name} {} {}", square_text(at), quoted(text)))
        });
    }
    let target = target(play)?;
    let (trace, line) = target.outcome(play, gesture, pointer)?;
    match (trace, &gesture.holds, target.tools.tool) {
        (Trace::Moved(id, IVec2::ZERO), ..) => play.editor.tab_mut()?.layer = Some(id),
        (Trace::Line(moved), Held::Thing { line, .. }, _) if moved == *line => {}
        (Trace::Line(line), _, Some(Tool::Wall | Tool::Door)) if line.length() == 0.0 => {}
        (.., Some(Tool::Note)) => play
            .ask(Prompt::new("The note", "Add", String::new()).wide(), move |text| {
                format!("{line} {}", quoted(text))
            }),
        (.., tool) => {
            play.command(&line);
            let is_unseen =
                target.name != target.layer_name && play.game().group(target.id)?.layer(target.layer)?.hidden;
            if is_unseen && !matches!(tool?, Tool::Move | Tool::Retype | Tool::Remove) {
                play.say(format!("That went on {}, which is hidden", target.layer_name), false);
            }
        }
    }
    Some(())
}

/// Follows single events, since a whole drag can fall within one slow frame.
pub(super) fn follow(play: &mut Play, camera: &Camera, map: &Response, was_typing: bool) {
    let input = map.ctx.input(egui::InputState::clone);
    let pointer = |on_screen: Pos2, has_shift: bool| Pointer {
        at: camera.world_from_screen(physical(on_screen.to_vec2(), input.pixels_per_point)),
        on_screen,
        pixel: f64::from(input.pixels_per_point) / camera.zoom,
        snaps: !has_shift,
    };
    for event in &input.events {
        match *event {
            Event::PointerButton { pos, button: PointerButton::Primary, pressed: true, modifiers }
                if is_on_map(map, pos) && !input.key_down(Key::Space) =>
            {
                let pointer = pointer(pos, modifiers.shift);
                let_go(play);
                play.editor.gesture = press(play, &pointer).map(|holds| Gesture { from: pointer.at, holds });
            }
            Event::PointerButton { pos, button: PointerButton::Primary, pressed: false, modifiers } => {
                drag(play, &pointer(pos, modifiers.shift));
                finish(play, &pointer(pos, modifiers.shift));
            }
            Event::PointerMoved(to) => _ = drag(play, &pointer(to, false)),
            Event::Key { key: Key::Escape, pressed: true, .. } if !was_typing => {
                let is_idle = play.editor.gesture.is_none();
                let_go(play);
                play.editor.tab_mut().into_iter().filter(|_| is_idle).for_each(|tab| tab.tools.tool = None);
            }
            Event::WindowFocused(false) => let_go(play),
            _ => {}
        }
    }
    if input.multi_touch().is_some() {
        let_go(play);
    }
    let latest =
        input.pointer.latest_pos().filter(|_| map.contains_pointer() || play.editor.gesture.is_some());
    play.editor.trace = latest.and_then(|at| hover(play, &pointer(at, input.modifiers.shift), map));
}

fn hover(play: &Play, pointer: &Pointer, map: &Response) -> Option<Trace> {
    let Some(target) = target(play) else { return Some(Trace::Squares(Area::of(square(pointer.at)))) };
    let (idle, gesture) = (Gesture { from: pointer.at, holds: Held::Tool }, play.editor.gesture.as_ref());
    match (target.tools.tool, pointer.border(play)) {
        (Some(_), _) => map.ctx.set_cursor_icon(CursorIcon::Crosshair),
        (None, Some(_)) => map.ctx.set_cursor_icon(CursorIcon::Move),
        (None, None) => {}
    }
    if let (None, Some(Placeable::Note { text, .. })) = (gesture, pointer.thing(&target.built)) {
        map.clone().on_hover_text_at_pointer(text);
    }
    target.outcome(play, gesture.unwrap_or(&idle), pointer).map(|(trace, _)| trace)
}
