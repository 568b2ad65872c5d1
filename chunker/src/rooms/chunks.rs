//! Makes chunks of a mesh's regions: their outlines, exits, contents, tags and names.

use std::collections::{BTreeMap, BTreeSet};

use farscroll_world::{
    Chunk, ChunkId, Door, Exit, Extra, Ground, Light, LocalId, Outline, Segment, Thing, Wall, fold, fold_tag,
    shortened_name, tidy,
};
use glam::DVec2;

use super::mesh::{Kind, Mesh, Side};
use crate::cut::{Family, cell_name, settle_tags, shift_contents};
use crate::exits::NARROWEST;
use crate::{Cutting, Edit, Scene};

/// In squares. A corridor is narrower on the whole, and at least four times as long.
const WIDEST_CORRIDOR: f64 = 2.6;

/// The sides round one region, in rings.
fn rings(sides: Vec<Side>) -> Vec<Vec<Side>> {
    let mut from: BTreeMap<usize, Vec<Side>> = BTreeMap::new();
    sides.into_iter().for_each(|side| from.entry(side.ends[0]).or_default().push(side));
    let mut rings = Vec::new();
    while let Some((&start, _)) = from.first_key_value() {
        let (mut ring, mut at) = (Vec::new(), start);
        while let Some(side) = from.get_mut(&at).and_then(Vec::pop) {
            from.extract_if(at..=at, |_, rest| rest.is_empty()).for_each(drop);
            ring.push(side);
            at = side.ends[1];
        }
        rings.push(ring);
    }
    rings
}

/// A point that a ring runs straight through would tell where a secret door ends. On a slant, it stays if a
/// third chunk meets there, or the art could crack.
fn corners(mesh: &Mesh, ring: &[Side], beyond: impl Fn(&Side) -> Option<usize>) -> Vec<DVec2> {
    let way = |side: &Side| mesh.points[side.ends[1]] - mesh.points[side.ends[0]];
    let pairs = ring.iter().cycle().skip(ring.len() - 1).zip(ring);
    let turns = pairs.filter(|&(before, after)| {
        let (a, b) = (way(before), way(after));
        a.perp_dot(b) != 0 || a.dot(b) < 0 || a.x != 0 && a.y != 0 && beyond(before) != beyond(after)
    });
    turns.map(|(_, after)| mesh.point(after.ends[0])).collect()
}

/// Each with the chunk beyond it, and the most that stands in it.
fn exits(
    mesh: &Mesh,
    ring: &[Side],
    beyond: impl Fn(&Side) -> Option<usize>,
) -> Vec<(Segment, Option<usize>, Kind)> {
    let passable = ring.iter().filter(|side| side.kind != Kind::Wall);
    let mut exits: Vec<_> = passable.map(|side| (mesh.segment(side.ends), beyond(side), side.kind)).collect();
    exits.dedup_by(|next, kept| {
        let whole = Segment { from: kept.0.from, to: next.0.to };
        let joins =
            (next.0.from, next.1, next.2) == (kept.0.to, kept.1, kept.2) && whole.distance(kept.0.to) < 1e-5;
        kept.0 = if joins { whole } else { kept.0 };
        joins
    });
    exits.retain(|(exit, ..)| exit.length() >= NARROWEST);
    exits
}

/// The word for its shape, and its tags.
fn describe(
    outline: &Outline,
    area: f64,
    exits: &[(Segment, Option<usize>, Kind)],
) -> (&'static str, Vec<&'static str>) {
    let perimeter: f64 = Outline(outline.0[..1].to_vec()).edges().map(Segment::length).sum();
    let open: f64 = exits.iter().filter(|exit| exit.2 == Kind::Open).map(|exit| exit.0.length()).sum();
    let at_edge: f64 = exits.iter().filter(|exit| exit.1.is_none()).map(|exit| exit.0.length()).sum();
    let ways: BTreeSet<Option<usize>> = exits.iter().map(|exit| exit.1).collect();
    let shape = match () {
        () if exits.is_empty() => "solid",
        () if open > 0.7 * perimeter || at_edge > 0.2 * perimeter => "open",
        () if 2.0 * area / perimeter <= WIDEST_CORRIDOR && perimeter * perimeter >= 24.0 * area => "corridor",
        () => "room",
    };
    let has = |kind: Kind| exits.iter().any(|exit| exit.2 == kind);
    let tags = [
        (true, shape),
        (ways.len() == 1 && shape != "open", "dead-end"),
        (ways.len() > 2 && shape != "open", "junction"),
        (has(Kind::Door), "door"),
        (!exits.is_empty() && exits.iter().all(|exit| exit.2 == Kind::SecretDoor), "secret"),
    ];
    (shape, tags.into_iter().filter(|tag| tag.0).map(|tag| tag.1).collect())
}

/// They are numbered from the top left. `labels` gives each triangle's region.
pub(super) fn make<'a>(
    mesh: &Mesh,
    labels: &[usize],
    scene: &Scene,
    cutting: Cutting,
    edits: impl Iterator<Item = &'a Edit>,
    family: &Family,
) -> Vec<(Chunk, DVec2)> {
    let mut regions: BTreeMap<usize, (Vec<Side>, f64)> = BTreeMap::new();
    for (own, sides) in mesh.triangles.iter().enumerate() {
        let (border, area) = regions.entry(labels[own]).or_default();
        border.extend(
            sides.iter().filter(|side| side.beyond.is_none_or(|beyond| labels[beyond] != labels[own])),
        );
        *area += mesh.area(own);
    }
    let mut regions: Vec<_> = regions.into_iter().collect();
    regions.sort_by_cached_key(|(_, (sides, _))| {
        sides.iter().map(|side| mesh.points[side.ends[0]]).map(|at| (at.y, at.x)).min()
    });
    let numbers: BTreeMap<usize, usize> = regions.iter().map(|(label, _)| *label).zip(0..).collect();
    let of = |triangle: usize| numbers[&labels[triangle]];
    let (beyond, id) =
        (|side: &Side| side.beyond.map(of), |number: usize| ChunkId(family.first_id.0 + number as u32));

    let (mut chunks, mut counts) = (Vec::new(), BTreeMap::<&str, u32>::new());
    for (_, (sides, area)) in regions {
        let neighbours: BTreeSet<usize> = sides.iter().filter_map(beyond).collect();
        let rings = rings(sides);
        let outline = Outline(rings.iter().map(|ring| corners(mesh, ring, beyond)).collect());
        let exits: Vec<_> = rings.iter().flat_map(|ring| exits(mesh, ring, beyond)).collect();
        let (shape, tags) = describe(&outline, area, &exits);
        let name = match cutting {
            Cutting::Grid(side) => cell_name((outline.bounds().min / f64::from(side.max(1))).as_ivec2()),
            _ => format!(
                "{}{} {}",
                shape[..1].to_uppercase(),
                &shape[1..],
                counts.entry(shape).and_modify(|count| *count += 1).or_insert(1)
            ),
        };
        let mut chunk = Chunk::new(name, outline);
        chunk.tags = tags
            .into_iter()
            .filter(|_| matches!(cutting, Cutting::Rooms(_)))
            .map(str::to_owned)
            .chain(family.tags.to_vec())
            .collect();
        chunk.neighbours = neighbours.into_iter().map(id).collect();
        chunk.exits = exits
            .into_iter()
            .map(|(Segment { from, to }, to_chunk, _)| Exit { from, to, leads_to: to_chunk.map(id) })
            .collect();
        chunks.push(chunk);
    }
    furnish(&mut chunks, mesh, scene, of);
    for chunk in chunks.iter_mut().filter(|_| matches!(cutting, Cutting::Rooms(_))) {
        let note = chunk
            .extras
            .iter()
            .find_map(|extra| if let Thing::Note { text } = &extra.thing { Some(text) } else { None });
        chunk.name = note
            .filter(|text| *text != "Note")
            .and_then(|text| shortened_name(text))
            .unwrap_or(chunk.name.clone());
    }
    chunks.iter_mut().for_each(|chunk| {
        chunk.name = family.name.iter().copied().chain([&*chunk.name]).collect::<Vec<_>>().join(" ")
    });
    chunks.iter_mut().for_each(settle_tags);
    for edit in edits {
        match edit {
            Edit::Name(at, name) => shortened_name(name)
                .into_iter()
                .for_each(|name| chunks[of(mesh.triangle_at(*at, 0))].name = name),
            Edit::Tag(at, tags) => {
                let own = &mut chunks[of(mesh.triangle_at(*at, 0))].tags;
                for tag in tags.iter().map(|tag| fold_tag(tag)).filter(|tag| !tag.is_empty()) {
                    own.retain(|had| fold_tag(had) != tag.trim_start_matches('-'));
                    own.extend((!tag.starts_with('-')).then_some(tag));
                }
                own.sort();
            }
            _ => {}
        }
    }
    let mut taken = BTreeSet::new();
    let finish = |mut chunk: Chunk| {
        let mut names =
            std::iter::once(chunk.name.clone()).chain((2..).map(|number| format!("{} {number}", chunk.name)));
        let (name, at) = (
            names.find(|name| taken.insert(fold(name))).unwrap_or_default(),
            chunk.outline.bounds().min.floor(),
        );
        (chunk.name, chunk.ground) = (name, Some(Ground { art: family.art, at }));
        shift_contents(&mut chunk, at);
        (chunk, at)
    };
    chunks.into_iter().map(finish).collect()
}

/// A wall along a border goes to both chunks. Anything else goes to the one that holds its middle.
fn furnish(chunks: &mut [Chunk], mesh: &Mesh, scene: &Scene, of: impl Fn(usize) -> usize) {
    let walls: Vec<_> = scene.all_walls().collect();
    let owners = |piece: &super::mesh::Piece| piece.triangles.map(|triangle| triangle.map(&of));
    let pieces = &mesh.pieces[..mesh.pieces.partition_point(|piece| piece.line < walls.len())];
    for run in pieces.chunk_by(|a, b| a.line == b.line && owners(a) == owners(b)) {
        let (Segment { from, to }, line) =
            (mesh.segment([run[0].ends[0], run[run.len() - 1].ends[1]]), run[0].line);
        for (place, owner) in
            owners(&run[0]).into_iter().flatten().collect::<BTreeSet<_>>().into_iter().enumerate()
        {
            chunks[owner].walls.push(Wall {
                id: LocalId(line as u32),
                from,
                to,
                copy: place > 0,
                blocks: walls[line].1,
            });
        }
    }
    let (mut ids, at) = ((walls.len() as u32..).map(LocalId), |point: DVec2| of(mesh.triangle_at(point, 0)));
    for (door, id) in scene.doors.iter().zip(&mut ids) {
        chunks[at(door.segment().middle())].doors.push(Door {
            id,
            from: tidy(door.from),
            to: tidy(door.to),
            ..*door
        });
    }
    scene
        .lights
        .iter()
        .zip(ids)
        .for_each(|(light, id)| chunks[at(light.at)].lights.push(Light { id, ..*light }));
    scene.extras.iter().for_each(|extra: &Extra| chunks[at(extra.at)].extras.push(extra.clone()));
}
