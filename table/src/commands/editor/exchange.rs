//! Between groups and the rest of a game: maps and chunks in, and maps and packs out.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use farscroll_world::{
    Area, Chunk, Content, Door, DoorState, Fixture, Group, GroupLayer, Land, Layout, PAINTED_PX_PER_SQUARE,
    Pack, Placeable, Placement, Scale, Scenery, Thing, Wall, limits::ART_SIDE, rejoined, without,
};
use serde_json::{Value, json};

use super::names::{self, Outcome};
use super::work::Work;
use super::{Command, command, groups};
use crate::act::{Act, check_room};
use crate::commands::sources::{self, Source};
use crate::commands::{chunks, maps, revisions};
use crate::error::{Result, refuse};
use crate::game::Record;
use crate::language::{ARROW, Args, Word};
use crate::{Board, MapId, PackRef, Publication, limits};

/// In squares. No painted light shines further.
const PAINTED_GLOW: f64 = 10.0;

pub(in crate::commands) const COMMANDS: &[Command] = &[
    command(
        "group open [FROM] [TO] => GROUP",
        "Makes a group of the map that you are on, with the map in a layer `map` and an empty one, `edits`, above. From \
         then on the map plays that group, with its tokens, fog and doors as they were. Given two squares, it only copies \
         the rectangle between them, which works on a labyrinth too.",
        "group open => $rooms",
        open,
    ),
    command(
        "group import PACK => GROUP",
        "Makes a group of a pack or a raw map, as `group open` does. It keeps the notes. The reply's `left_out` counts the \
         tokens, sounds, drawings and loose pictures.",
        "group import crypt.fspack => $crypt",
        |act, args| {
            let (outcome, source) =
                (Outcome::new(act, args.word(ARROW), '$')?, sources::pack(act, args.word("PACK"))?);
            let mut scenery = Scenery::new(Land::from(Arc::clone(&source.pack)), []);
            let canvas = names::checked(Area::around(scenery.edge().unwrap_or_default()))?;
            let fixtures = fixtures_of(&mut scenery, canvas)?;
            take_land(
                act,
                outcome,
                Taking { land: scenery.land(), packs: &[source.saved], canvas, fixtures, has_notes: true },
            )
        },
    ),
    command(
        "layer place LAYER CHUNK X,Y [--pack PACK] [--turn 0|90|180|270] [--mirror]",
        "Lays a chunk on a layer, in place of what is there, with its top-left square at X,Y. CHUNK and PACK are as for \
         `chunk place`. Its squares, walls, doors, lights and notes become the layer's own.",
        "layer place $cave Library 20,10 --pack built-in",
        place,
    ),
    command(
        "group play GROUP [--name NAME]",
        "Goes to the map that plays a group, and adds one if there is none. Each edit shows there at once, to players too.",
        "group play $cave",
        |act, args| {
            let id = Work::on_group(act, args.word("GROUP"))?.id;
            act.table.built(id, None)?;
            let known = act.game().maps_of(id).next().filter(|_| !args.has("--name"));
            let name = args.get("--name").map(|word| maps::free_name(act, word, None)).transpose()?;
            let name = name.unwrap_or_else(|| maps::name_from_title(act, &act.game().objects[&id].name[1..]));
            let map =
                known.map_or_else(|| maps::add(act, Board { group: Some(id), ..Board::on_art(name) }), Ok)?;
            maps::go_to(act, map).map(|()| json!({ "map": act.game().maps[&map].name }))
        },
    ),
    command(
        "group save GROUP FILE [--geomorph] [--rooms] [--title NAME] [--author NAME] [--licence TEXT] [--tag TAG]... \
         [--grid 128|64|32|16|8|4|2|1]",
        "Writes all that a group shows as a pack, cut every 10 squares or along its --rooms; or as one --geomorph, for a \
         labyrinth. --grid is the pixels to a square: by default the most that keeps it within 268 megapixels. The author \
         and the licence are by default those of the packs that its art is from. It replaces a pack that this game does \
         not use, and no other file.",
        "group save $cave cave.fspack --tag cave",
        save,
    ),
];

/// The number by which stamps name a pack.
fn number_of(act: &mut Act, saved: &PackRef) -> Result<u32> {
    let sources = &act.game().sources;
    if let Some((&id, _)) = sources.iter().find(|(_, known)| known.fingerprint == saved.fingerprint) {
        return Ok(id);
    }
    check_room("packs for groups", sources.len() + 1, limits::PACKS)?;
    let id = act.new_id()?;
    act.put(Record::Source(id, Some(saved.clone()))).map(|()| id)
}

/// Lays a chunk's ground. Returns its notes, and the count of its other extras.
fn lay(
    act: &mut Act,
    (layer, content): (&mut GroupLayer, &mut Content),
    saved: &PackRef,
    chunk: &Chunk,
    placement: &Placement,
) -> Result<(Vec<Placeable>, usize)> {
    let source = if chunk.cells.is_none() && chunk.ground.is_some() { number_of(act, saved)? } else { 0 };
    layer.lay(content, source, chunk, placement);
    check_room("pictures laid in one group", layer.stamps.len(), limits::STAMPS)?;
    let notes =
        chunk.extras.iter().map(|extra| extra.placed(placement)).filter_map(|extra| match extra.thing {
            Thing::Note { text } => Some(Placeable::Note { at: extra.at, text }),
            _ => None,
        });
    let notes: Vec<Placeable> = notes.collect();
    Ok((notes.clone(), chunk.extras.len() - notes.len()))
}

fn joined(fixtures: impl IntoIterator<Item = Fixture>) -> impl Iterator<Item = Placeable> {
    let (mut walls, mut others) = (Vec::new(), Vec::new());
    for fixture in fixtures {
        if let Fixture::Wall(wall) = fixture { walls.push(wall) } else { others.push(fixture) }
    }
    rejoined(walls).into_iter().map(Fixture::Wall).chain(others).map(Placeable::Fixture)
}

/// All but those that follow from painted cells, which a layer gives again by itself.
fn fixtures_of(scenery: &mut Scenery, canvas: Area) -> Result<Vec<Fixture>> {
    let (land, area, mut painted) = (Arc::clone(scenery.land()), canvas.rect(), BTreeSet::new());
    for placed in land.within(area.grown(PAINTED_GLOW))? {
        let art = land.head(placed.placement.chunk).ground.map(|ground| land.art(ground.art));
        painted.extend(art.and_then(|art| art.painted).map(|_| placed.site));
    }
    let lights = scenery.lights(area)?.into_iter().map(|(id, light)| (id, Fixture::Light(light)));
    let all = scenery.walls_and_doors(area)?.into_iter().chain(lights);
    let all = all.filter(|(id, _)| id.placement.is_none_or(|site| !painted.contains(&site)));
    // An exit that a labyrinth closed off for want of a neighbour may have one in its next place.
    let blocked =
        land.within(area)?.iter().map(|tile| land.blockages(tile)).collect::<Result<Vec<_>, _>>()?.concat();
    let blocked: Vec<_> = blocked.into_iter().filter(|&line| canvas.side_along(line).is_some()).collect();
    let opened = |(_, fixture)| match fixture {
        Fixture::Wall(wall) if canvas.side_along(wall.segment()).is_some() => {
            without(wall.segment(), blocked.iter().copied())
                .into_iter()
                .map(|part| Fixture::Wall(Wall { from: part.from, to: part.to, ..wall }))
                .collect()
        }
        other => vec![other],
    };
    Ok(all.flat_map(opened).collect())
}

struct Taking<'a> {
    land: &'a Land,
    /// As on its shelf.
    packs: &'a [PackRef],
    canvas: Area,
    fixtures: Vec<Fixture>,
    /// A game has already made its own of the notes on its maps.
    has_notes: bool,
}

fn take_land(
    act: &mut Act,
    outcome: Outcome,
    Taking { land, packs, canvas, fixtures, has_notes }: Taking,
) -> Result<Value> {
    let (mut layer, mut content, mut left_out) =
        (GroupLayer::new(0, "map".to_owned()), Content::default(), 0);
    let (mut things, shelf): (Vec<Placeable>, Vec<&Arc<Pack>>) =
        (joined(fixtures).collect(), land.shelf().packs().collect());
    for placed in land.within(canvas.rect())? {
        let (pack, number) = land.shelf().find(placed.placement.chunk);
        let saved = &packs[shelf.iter().position(|own| Arc::ptr_eq(own, pack)).unwrap_or(0)];
        let (notes, others) =
            lay(act, (&mut layer, &mut content), saved, &pack.chunk(number)?, &placed.placement)?;
        things.extend(notes.into_iter().filter(|_| has_notes));
        left_out += others;
    }
    content.add(&layer, things);
    let group = Group {
        canvas,
        lighting: land.lighting(),
        layers: vec![layer, GroupLayer::new(1, "edits".to_owned())],
    };
    let mut value = groups::give(act, outcome, group, [(0, content), (1, Content::default())].into())?;
    if has_notes {
        value["left_out"] = left_out.into();
    }
    Ok(value)
}

fn open(act: &mut Act, args: &Args) -> Result<Value> {
    let (outcome, map, board) = (Outcome::new(act, args.word(ARROW), '$')?, act.map()?, act.board()?.clone());
    if let Some(group) = board.group.and_then(|group| act.game().objects.get(&group)) {
        refuse!("this map is already the group {}; `group crop` copies a part of that", group.name);
    }
    let (land, packs) =
        (Arc::clone(act.scenery()?.land()), act.game().packs_of(map).cloned().collect::<Vec<_>>());
    let canvas = match (args.get("FROM"), args.get("TO"), land.edge()) {
        (Some(from), Some(to), _) => Area::of(from.square()?).union(Area::of(to.square()?)),
        (Some(from), None, _) => return Err(from.wrong("a rectangle needs two corners")),
        (None, _, Some(edge)) if board.pack.is_some() && act.game().pieces_on(map).next().is_none() => {
            Area::around(edge)
        }
        _ => refuse!(
            "only a map that is one pack can become a group; give two corners to copy part of this one"
        ),
    };
    let (canvas, is_copy) = (names::checked(canvas)?, args.has("FROM"));
    let most = land.labyrinth().map(|labyrinth| labyrinth.cell_side() * limits::FOG_CELLS);
    if let Some(most) = most.filter(|&most| canvas.rect().size().max_element() > most) {
        refuse!("in a labyrinth the limit is {most} squares a side");
    }
    let own = act.game().fixtures.iter().filter(|((on, _), _)| *on == map && !is_copy);
    let (used, added): (Vec<_>, Vec<_>) =
        own.map(|(&key, fixture)| (key, fixture.clone())).partition(|((_, id), _)| id.placement.is_some());
    let mut fixtures = fixtures_of(act.scenery()?, canvas)?;
    // The group gets locks and secrets. That a door was opened stays with the game.
    for fixture in fixtures.iter_mut().filter(|fixture| used.iter().any(|(_, own)| own == *fixture)) {
        if let Fixture::Door(Door { state: state @ DoorState::Open, .. }) = fixture {
            *state = DoorState::Closed;
        }
    }
    used.iter().try_for_each(|&(key, _)| act.put(Record::Fixture(key, None)))?;
    let value =
        take_land(act, outcome, Taking { land: &land, packs: &packs, canvas, fixtures, has_notes: false })?;
    if !is_copy {
        added.iter().try_for_each(|&(key, _)| act.put(Record::Fixture(key, None)))?;
        let group = act.game().object_named(&args.word(ARROW).text);
        act.put(Record::Map(map, Some(Board { pack: None, group, ..board })))?;
        act.put(Record::Shelf(map, None))?;
        for (_, old) in used {
            let found = revisions::carry_over(act.scenery()?, &old)?;
            found.map(|(id, new)| act.put(Record::Fixture((map, id), Some(new)))).transpose()?;
        }
    }
    Ok(value)
}

fn place(act: &mut Act, args: &Args) -> Result<Value> {
    let (mut work, corner) = (Work::on(act, args.word("LAYER"))?, args.word("X,Y").square()?);
    let (Source { saved, pack }, id, chunk) = sources::chunk(act, args, args.word("CHUNK"))?;
    let mut placement = Placement {
        chunk: id,
        at: Default::default(),
        orientation: chunks::orientation(args)?.unwrap_or_default(),
    };
    placement.at = (corner - Area::around(chunk.outline.placed(&placement).bounds()).min).as_dvec2();
    let (outline, transform) = (chunk.outline.placed(&placement), placement.world_from_chunk());
    let (area, mut content) = (names::checked(Area::around(outline.bounds()))?, work.content(act));
    if area.overlap(work.group.canvas).is_none() {
        return Err(args.word("X,Y").wrong(work.off_canvas()));
    }
    work.layer().cut(&mut content, area, |square| outline.contains(square.as_dvec2() + 0.5));
    let (notes, left_out) = lay(act, (work.layer_mut(), &mut content), &saved, &chunk, &placement)?;
    let walls = chunk.walls.into_iter().map(Fixture::Wall);
    let fixtures = walls
        .chain(chunk.doors.into_iter().map(Fixture::Door))
        .chain(chunk.lights.into_iter().map(Fixture::Light));
    let exits =
        chunk.exits.iter().filter(|_| pack.manifest().is_set).map(|exit| Placeable::Exit(exit.segment()));
    let own = joined(fixtures)
        .chain(exits)
        .filter(|_| chunk.cells.is_none())
        .map(|thing| thing.transformed(&transform));
    content.add(work.layer(), own.chain(notes));
    work.save(act, Some(content))?;
    Ok(json!({ "chunk": chunk.name, "area": super::objects::area_value(area), "left_out": left_out }))
}

fn save(act: &mut Act, args: &Args) -> Result<Value> {
    let (work, file) = (Work::on_group(act, args.word("GROUP"))?, args.word("FILE"));
    let (path, built, size) = (Path::new(&file.text), work.built(act)?, work.group.canvas.size());
    let used =
        act.table.all_packs().into_iter().filter_map(|(saved, _)| act.table.packs.get(&saved.fingerprint));
    let real = path.canonicalize().ok();
    if real.is_some() && used.into_iter().any(|(_, found)| found.canonicalize().ok() == real) {
        return Err(
            file.wrong("this game uses that pack; save under another name, and take it with `pack update`")
        );
    }
    let fits = |level: &u32, most: u64| {
        let pixels = size.as_u64vec2() * u64::from(PAINTED_PX_PER_SQUARE >> level);
        pixels.element_product() <= most && pixels.max_element() <= ART_SIDE.into()
    };
    let mut level =
        (0..=PAINTED_PX_PER_SQUARE.ilog2()).find(|level| fits(level, limits::SAVED_PIXELS[0])).unwrap_or(0);
    args.set("--grid", &mut level, |word| {
        let level = Some((PAINTED_PX_PER_SQUARE / word.whole(1..=128)? as u32).ilog2());
        let (most, millions) = (limits::SAVED_PIXELS[1], limits::SAVED_PIXELS[1] / 1_000_000);
        let refusal = || {
            word.wrong(format!("a pack of a group may have {ART_SIDE} px a side, and {millions} megapixels"))
        };
        level.filter(|level| fits(level, most)).ok_or_else(refusal)
    })?;
    let credit = |option: &'static str, of: fn(&Pack) -> Option<String>| {
        let all: BTreeSet<String> = built.packs().filter_map(|pack| of(pack)).collect();
        args.get(option).map(|word| word.text.clone()).or(Some(Vec::from_iter(all).join("; ")))
    };
    let (game, is_geomorph) = (act.game(), args.switch("--geomorph", "--rooms")?);
    let board = game.maps_of(work.id).next().map(|map: MapId| &game.maps[&map]);
    let title =
        args.get("--title").map_or_else(|| Ok(game.objects[&work.id].name[1..].to_owned()), Word::name)?;
    let value = json!({ "pack": path, "title": title, "px_per_square": PAINTED_PX_PER_SQUARE >> level });
    let publication = Publication {
        author: credit("--author", |pack| pack.manifest().author.clone()),
        licence: credit("--licence", |pack| pack.manifest().licence.clone()),
        tags: args.all("--tag").map(Word::name).collect::<Result<_>>()?,
        is_geomorph: is_geomorph == Some(true),
        is_cut_by_rooms: is_geomorph == Some(false),
        ambient: board.and_then(|board| board.ambient).unwrap_or(work.group.lighting.ambient),
        scale: board.map(|board| Scale { distance: board.scale, units: board.units.clone() }),
        title,
        level,
        built,
    };
    (act.table.importer.publish)(publication, path).map(|()| value).map_err(|cause| file.wrong(cause))
}
