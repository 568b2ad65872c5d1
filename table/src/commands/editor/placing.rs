//! The walls, doors, lights, notes, props and exits of a layer.

use farscroll_world::{
    Blocks, Content, Door, DoorKind, DoorState, Fixture, Light, Placeable, Rect, Segment, Slot, Stops, tidy,
    without,
};
use glam::DVec2;
use serde_json::{Value, json};

use super::names;
use super::work::Work;
use super::{Command, command};
use crate::act::{Act, check_room};
use crate::commands::{lights, overlays, walls};
use crate::error::{Result, refuse};
use crate::game::Record;
use crate::language::{Args, Word};
use crate::{Game, Torch, limits, point_text};

const KINDS: &str = "wall|window|terrain|one-way|curtain|door|secret|locked";

pub(in crate::commands) const COMMANDS: &[Command] = &[
    command(
        "place wall LAYER FROM TO... [--kind wall|window|terrain|one-way|curtain]",
        "Puts a wall on a layer, through each point in turn. The kinds are those of `wall add`.",
        "place wall $cave 4,4 12,4 12,10",
        |act, args| {
            let (work, blocks) = (Work::on(act, args.word("LAYER"))?, walls::blocks_of(args.get("--kind")));
            add(
                act,
                &work,
                (0..).zip(walls::chain(args)?).map(|(id, line)| Placeable::wall(line, id, blocks)).collect(),
            )
        },
    ),
    command(
        "place door LAYER FROM TO [--kind door|secret|locked]",
        "Puts a closed door on a layer. It cuts its own gap in any wall that it lies along, in the layers that show.",
        "place door $cave 7,4 8,4",
        |act, args| {
            let (work, line) = (Work::on(act, args.word("LAYER"))?, walls::chain(args)?[0]);
            check_reach(&work, line.bounds())?;
            for only in [None, work.layer().hidden.then_some(work.layer().id)] {
                cut_gap(act, &work, only, line)?;
            }
            add(act, &work, vec![door(line, args.get("--kind"))])
        },
    ),
    command(
        "place light LAYER X,Y [--radii BRIGHT,DIM] [--colour COLOUR] [--cone DEGREES] [--facing DEGREES]",
        "Puts a light on a layer. The options are those of `light add`.",
        "place light $cave 8,7 --radii 3,6",
        |act, args| {
            let plain = Light::new(args.word("X,Y").point()?, Torch::PLAIN.bright, Torch::PLAIN.dim);
            let light = Placeable::Fixture(Fixture::Light(lights::read(act, args, plain)?));
            add(act, &Work::on(act, args.word("LAYER"))?, vec![light])
        },
    ),
    command(
        "place note LAYER X,Y TEXT",
        "Puts a note on a layer. Only the GM sees it.",
        "place note $cave 8,7 \"The floor is hollow\"",
        |act, args| {
            let note = Placeable::Note {
                at: args.word("X,Y").point()?,
                text: overlays::note_text(args.word("TEXT"))?,
            };
            add(act, &Work::on(act, args.word("LAYER"))?, vec![note])
        },
    ),
    command(
        "place prop LAYER KIND X,Y [--size SQUARES] [--turn DEGREES]",
        "Puts the picture of a prop on a layer, free of the grid. Unlike one painted in a square, it gives no light and \
         stops nothing.",
        "place prop $cave table 8,7 --size 2 --turn 30",
        |act, args| {
            let (kind, mut size, mut turn) = (names::kind(act, args.word("KIND"))?, 1.0, 0.0);
            if kind.slot() == Slot::Terrain || kind.is_door() {
                return Err(args.word("KIND").expected("a prop such as table"));
            }
            args.set("--size", &mut size, |word| word.number(0.1..=50.0))?;
            args.set("--turn", &mut turn, Word::angle)?;
            let across = tidy(DVec2::from_angle(turn.to_radians()) * size);
            let prop =
                Placeable::Prop { at: args.word("X,Y").point()?, kind, across, down: across.perp() + 0.0 };
            add(act, &Work::on(act, args.word("LAYER"))?, vec![prop])
        },
    ),
    command(
        "place exit LAYER FROM TO",
        "Marks a stretch of the canvas's edge where a geomorph may join another. A group with none has one wherever its \
         floor meets the edge.",
        "place exit $cave 2,0 3,0",
        |act, args| {
            let (work, line) = (Work::on(act, args.word("LAYER"))?, walls::chain(args)?[0]);
            if work.group.canvas.side_along(line).is_none() {
                return Err(args.word("FROM").wrong("an exit lies along the edge of the canvas"));
            }
            add(act, &work, vec![Placeable::Exit(line)])
        },
    ),
    command(
        "place move LAYER FROM TO [--end]",
        "Moves the placeable nearest to FROM as far as TO is from there. With --end it takes only its nearer end to TO, \
         along with every other end that meets it. Given a group, this and the next two look in all the layers that show.",
        "place move $cave 12,4 13,3 --end",
        shift,
    ),
    command(
        "place retype LAYER X,Y wall|window|terrain|one-way|curtain|door|secret|locked",
        "Makes the wall or door nearest to X,Y another kind. `one-way` again turns it round.",
        "place retype $cave 12,7 window",
        |act, args| {
            let (work, kind) = (Work::on(act, args.word("LAYER"))?, args.word(KINDS));
            let is_barrier =
                |thing: &Placeable| matches!(thing, Placeable::Fixture(Fixture::Wall(_) | Fixture::Door(_)));
            let (key, old) = nearest(act, &work, args.word("X,Y"), is_barrier)?;
            let new = match (old.line(), &old) {
                (line, Placeable::Fixture(Fixture::Door(old))) if is_door(kind) => {
                    match door(line, Some(kind)) {
                        Placeable::Fixture(Fixture::Door(new)) => {
                            Placeable::Fixture(Fixture::Door(Door { drawn: old.drawn, ..new }))
                        }
                        other => other,
                    }
                }
                (line, _) if is_door(kind) => door(line, Some(kind)),
                (Segment { from, to }, _) if kind.is("one-way") && name(&old) == "one-way" => {
                    old.with_line(Segment { from: to, to: from })
                }
                (line, _) => Placeable::wall(line, key.1, walls::blocks_of(Some(kind))),
            };
            put(act, &work, key, Some(new))
        },
    ),
    command(
        "place remove LAYER X,Y",
        "Removes the placeable nearest to X,Y, within a square.",
        "place remove $cave 12,7",
        |act, args| {
            let work = Work::on(act, args.word("LAYER"))?;
            let (key, _) = nearest(act, &work, args.word("X,Y"), |_| true)?;
            put(act, &work, key, None)
        },
    ),
    command(
        "place list LAYER",
        "Lists a layer's placeables, or those that a group shows. The walls that follow from rock are not among them.",
        "place list $cave",
        |act, args| {
            let work = Work::on(act, args.word("LAYER"))?;
            let things = work.built(act)?.placeables(work.group.canvas.rect());
            Ok(things.iter().map(|(.., thing)| entry(act.game(), thing)).collect())
        },
    ),
];

/// A layer, and a placeable's id there.
type Key = (u32, u32);

fn is_door(kind: &Word) -> bool {
    ["door", "secret", "locked"].contains(&&*kind.text)
}

fn door(Segment { from, to }: Segment, kind: Option<&Word>) -> Placeable {
    let (kind, state) = match kind.map(|word| &*word.text) {
        Some("secret") => (DoorKind::Secret, DoorState::Closed),
        Some("locked") => (DoorKind::Door, DoorState::Locked),
        _ => Default::default(),
    };
    Placeable::Fixture(Fixture::Door(Door { kind, state, drawn: true, ..Door::new(from, to) }))
}

fn name(thing: &Placeable) -> &'static str {
    match thing {
        Placeable::Fixture(Fixture::Wall(wall)) => match wall.blocks {
            Blocks { one_way: true, .. } => "one-way",
            Blocks { movement: false, .. } => "curtain",
            Blocks { sight: Stops::Never, .. } => "window",
            Blocks { sight: Stops::Second, .. } => "terrain",
            _ => "wall",
        },
        Placeable::Fixture(Fixture::Door(door)) => match (door.kind, door.state) {
            (DoorKind::Secret, _) => "secret",
            (DoorKind::Window, _) => "window",
            (_, DoorState::Locked) => "locked",
            _ => "door",
        },
        Placeable::Fixture(Fixture::Light(_)) => "light",
        Placeable::Exit(_) => "exit",
        Placeable::Note { .. } => "note",
        Placeable::Prop { .. } => "prop",
    }
}

fn entry(game: &Game, thing: &Placeable) -> Value {
    let (kind, Segment { from, to }) = (name(thing), thing.line());
    match thing {
        Placeable::Fixture(Fixture::Light(light)) => {
            json!({ "kind": kind, "at": from, "radii": [light.bright, light.dim] })
        }
        Placeable::Note { text, .. } => json!({ "kind": kind, "at": from, "text": text }),
        Placeable::Prop { kind: prop, .. } => {
            json!({ "kind": kind, "at": from, "prop": game.kind_name(*prop) })
        }
        _ => json!({ "kind": kind, "from": from, "to": to }),
    }
}

fn check_reach(work: &Work, area: Rect) -> Result<()> {
    if !work.group.canvas.rect().touches(area) {
        refuse!("{}", work.off_canvas());
    }
    Ok(())
}

/// They are in the world's coordinates, here and below.
pub(super) fn add(act: &mut Act, work: &Work, things: Vec<Placeable>) -> Result<Value> {
    things
        .iter()
        .map(|thing| thing.line().bounds())
        .reduce(Rect::union)
        .map(|all| check_reach(work, all))
        .transpose()?;
    check_room("placeables", act.game().placeables.len() + things.len(), limits::PLACEABLES)?;
    let (layer, mut added) = (work.layer().id, Content::default());
    // New ids follow the last.
    let last = act.game().placeables_of(work.id, layer).next_back();
    added.placeables.extend(last.map(|(id, thing)| (id, thing.clone())));
    added.add(work.layer(), things);
    let records =
        added.placeables.into_iter().map(|(id, thing)| Record::Placeable((work.id, layer, id), Some(thing)));
    records.into_iter().try_for_each(|record| act.put(record)).map(|()| Value::Null)
}

pub(super) fn put(act: &mut Act, work: &Work, (layer, id): Key, thing: Option<Placeable>) -> Result<Value> {
    let own = thing
        .zip(work.group.layer(layer))
        .map(|(thing, own)| thing.transformed(&own.world_from_layer().inverse()));
    act.put(Record::Placeable((work.id, layer, id), own)).map(|()| Value::Null)
}

/// All of one, with any part that is hidden.
fn whole(act: &Act, work: &Work, key @ (layer, id): Key) -> Option<(Key, Placeable)> {
    Some((
        key,
        act.game()
            .placeables
            .get(&(work.id, layer, id))?
            .transformed(&work.group.layer(layer)?.world_from_layer()),
    ))
}

/// Those that show in an area, each once.
fn within(act: &mut Act, work: &Work, only: Option<u32>, area: Rect) -> Result<Vec<(Key, Placeable)>> {
    let mut keys: Vec<Key> =
        act.table.built(work.id, only)?.placeables(area).iter().map(|found| (found.0, found.1)).collect();
    keys.dedup();
    Ok(keys.into_iter().filter_map(|key| whole(act, work, key)).collect())
}

fn nearest(
    act: &mut Act,
    work: &Work,
    word: &Word,
    is_wanted: fn(&Placeable) -> bool,
) -> Result<(Key, Placeable)> {
    let at = word.point()?;
    let near =
        work.built(act)?.placeables(Rect::about(at, 1.0)).into_iter().filter(|(.., thing)| is_wanted(thing));
    let found = Placeable::nearest(near.map(|(layer, id, thing)| ((layer, id), thing)), at, 1.0);
    found.and_then(|(key, _)| whole(act, work, key)).ok_or_else(|| {
        let at = point_text(at);
        word.wrong(format!(
            "nothing like that was placed within a square of {at}; what was painted is changed by painting"
        ))
    })
}

fn cut_gap(act: &mut Act, work: &Work, only: Option<u32>, gap: Segment) -> Result<()> {
    for (key, thing) in within(act, work, only, gap.bounds().grown(0.01))? {
        let rest = without(thing.line(), [gap].into_iter());
        let is_cut = rest.iter().map(|part| part.length()).sum::<f64>() < thing.line().length() - 1e-3;
        if is_cut && matches!(thing, Placeable::Fixture(Fixture::Wall(_) | Fixture::Door(_))) {
            let place = work.group.layers.iter().position(|layer| layer.id == key.0).unwrap_or(work.place);
            let own = Work { place, group: work.group.clone(), ..*work };
            put(act, work, key, None)?;
            add(act, &own, rest.into_iter().map(|part| thing.clone().with_line(part.map(tidy))).collect())?;
        }
    }
    Ok(())
}

fn shift(act: &mut Act, args: &Args) -> Result<Value> {
    let (work, from, to) =
        (Work::on(act, args.word("LAYER"))?, args.word("FROM").point()?, args.word("TO").point()?);
    check_reach(&work, Rect::about(to, 0.0))?;
    let (key, thing) = nearest(act, &work, args.word("FROM"), |_| true)?;
    let line = thing.line();
    if !args.has("--end") {
        return put(act, &work, key, Some(thing.with_line(line.map(|end| end + to - from))));
    }
    let corner = if line.from.distance(from) <= line.to.distance(from) { line.from } else { line.to };
    for (key, other) in within(act, &work, work.is_named.then(|| work.layer().id), Rect::about(corner, 1e-3))?
    {
        let (old, new) =
            (other.line(), other.line().map(|end| if end.distance(corner) < 1e-3 { to } else { end }));
        if (old.length() > 0.0) == (line.length() > 0.0) {
            // A wall whose ends are brought together is gone.
            put(
                act,
                &work,
                key,
                (new.length() > 0.0 || old.length() == 0.0).then_some(other.with_line(new)),
            )?;
        }
    }
    Ok(Value::Null)
}
