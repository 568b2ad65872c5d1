//! Cuts a scene along its rooms, and as its creator's edits say.
//!
//! One mesh finds the rooms. A second also has the lines that split large ones and those of the edits, and each of
//! its triangles is given to one chunk. So the chunks cover the map exactly once, whatever is done.

mod chunks;
mod mesh;
mod regions;

use std::collections::BTreeMap;

use farscroll_world::{
    Chunk, DoorKind, Fan, Fixture, FixtureId, Land, LocalId, Rect, Scenery, Segment, Sense, Shelf, Wall,
    limits, tidy,
};
use glam::DVec2;

use crate::cut::Family;
use crate::error::refuse;
use crate::{Cause, Cutting, Edit, Scene};
use mesh::{Kind, Mesh};
use regions::Regions;

/// Walls are parted this often, at most, so that the triangles show how wide each place is.
const MOST_MARKS: f64 = 100_000.0;

/// Each chunk with where its origin lies, and the places of the edits that did nothing.
pub(crate) struct Rooms {
    pub(crate) chunks: Vec<(Chunk, DVec2)>,
    pub(crate) idle: Vec<usize>,
}

/// The walls and then the doors. One that is off the map has no length.
fn barriers(scene: &Scene, map: Rect) -> Vec<(Segment, Kind)> {
    let walls =
        scene.all_walls().map(|(wall, blocks)| (wall, if blocks.movement { Kind::Wall } else { Kind::Veil }));
    let doors = scene.doors.iter().map(|door| match door.kind {
        DoorKind::Door => (door.segment(), Kind::Door),
        DoorKind::Secret => (door.segment(), Kind::SecretDoor),
        DoorKind::Window => (door.segment(), Kind::Wall),
    });
    let on_map =
        |line: Segment| map.clip(line.map(tidy)).unwrap_or(Segment { from: map.min, to: map.min }).map(tidy);
    walls.chain(doors).map(|(line, kind)| (on_map(line), kind)).collect()
}

/// A line in parts, which end on grid lines so that the gaps between them run straight across a passage.
fn parted(line: Segment, every: f64) -> impl Iterator<Item = Segment> {
    let axis = (line.to - line.from).abs().max_position();
    let (from, to) = (line.from[axis] / every, line.to[axis] / every);
    let marks = (from.min(to) + 0.2).ceil() as i64..=(from.max(to) - 0.2).floor() as i64;
    let mut shares: Vec<f64> =
        marks.map(|mark| (mark as f64 - from) / (to - from)).chain([0.0, 1.0]).collect();
    shares.sort_by(f64::total_cmp);
    (1..shares.len()).map(move |end| Segment {
        from: line.from.lerp(line.to, shares[end - 1]),
        to: line.from.lerp(line.to, shares[end]),
    })
}

/// For each axis, the grid lines along which some ground is split.
fn splits(area: Rect, ground: f64, cutting: Cutting) -> [Vec<f64>; 2] {
    [0, 1].map(|axis| match cutting {
        Cutting::Grid(side) => (1..)
            .map(|count| f64::from(count) * f64::from(side.max(1)))
            .take_while(|&at| at < area.max[axis])
            .collect(),
        Cutting::Rooms(side)
            if area.size().max_element() > 1.5 * f64::from(side) || ground > f64::from(side).powi(2) =>
        {
            let parts = (area.size()[axis] / f64::from(side.max(1))).ceil();
            (1..parts as u32)
                .map(|part| (area.min[axis] + area.size()[axis] * f64::from(part) / parts).round())
                .collect()
        }
        _ => Vec::new(),
    })
}

/// What an eye sees, and the box of whole squares that it is kept within.
fn view(scene: &Scene, eye: DVec2, range: f64) -> Result<(Fan, Rect), Cause> {
    let range = range.clamp(1.0, limits::RANGE / 2.0);
    let walls = scene.all_walls().map(|(Segment { from, to }, blocks)| (from, to, blocks));
    let walls =
        walls.chain(scene.doors.iter().map(|door| (door.from, door.to, farscroll_world::Blocks::WALL)));
    let fixtures = walls.zip((0..).map(LocalId)).map(|((from, to, blocks), id)| {
        (
            FixtureId { placement: None, local: id },
            Fixture::Wall(Wall { id, from: tidy(from), to: tidy(to), copy: false, blocks }),
        )
    });
    let fan = Scenery::new(Land::new(Shelf::default(), false, false), fixtures).cast(
        eye,
        1.5 * range + 2.0,
        Sense::Sight,
    );
    Ok((fan.map_err(|error| error.fault)?, Rect { min: (eye - range).floor(), max: (eye + range).ceil() }))
}

pub(crate) fn cut(
    scene: &Scene,
    map: Rect,
    cutting: Cutting,
    edits: &[Edit],
    family: &Family,
) -> Result<Rooms, Cause> {
    let map = Rect { min: tidy(map.min), max: tidy(map.max) };
    let barriers = barriers(scene, map);
    let rim = farscroll_world::Outline::from(map);
    let rim = || rim.edges().map(|edge| (edge, Kind::Open));
    let every = (barriers.iter().copied().chain(rim()).map(|(line, _)| line.length()).sum::<f64>()
        / MOST_MARKS)
        .ceil();
    let marked = barriers.iter().copied().filter(|_| matches!(cutting, Cutting::Rooms(_))).chain(rim());
    let first = Mesh::new(
        map,
        &marked
            .flat_map(|(line, kind)| parted(line, every).map(move |part| (part, kind)))
            .collect::<Vec<_>>(),
    )?;
    let rooms = if matches!(cutting, Cutting::Rooms(_)) {
        Regions::rooms(&first)
    } else {
        Regions::joined(&first, |_, _| true)
    }
    .labels();

    let mut extents: BTreeMap<usize, (Rect, f64)> = BTreeMap::new();
    for (triangle, sides) in first.triangles.iter().enumerate() {
        let bounds = Rect::around(sides.iter().map(|side| first.point(side.ends[0]))).unwrap_or(map);
        let (area, ground) = extents.entry(rooms[triangle]).or_insert((bounds, 0.0));
        (*area, *ground) = (area.union(bounds), *ground + first.area(triangle));
    }
    let splits: BTreeMap<usize, _> =
        extents.iter().map(|(&room, &(area, ground))| (room, splits(area, ground, cutting))).collect();
    if splits.values().map(|[x, y]| (x.len() + 1) * (y.len() + 1)).sum::<usize>() > limits::CHUNKS / 4 {
        refuse!("it would make over {} chunks; give a larger --size or --grid", limits::CHUNKS / 4);
    }
    let openings =
        first.inner_sides().filter(|&([a, b], side)| rooms[a] != rooms[b] && side.kind == Kind::Open);
    let mut cuts: Vec<Segment> = openings.map(|(_, side)| first.segment(side.ends)).collect();
    for (room, [across, down]) in &splits {
        let Rect { min, max } = extents[room].0;
        cuts.extend(across.iter().map(|&x| Segment { from: min.with_x(x), to: max.with_x(x) }));
        cuts.extend(down.iter().map(|&y| Segment { from: min.with_y(y), to: max.with_y(y) }));
    }
    let mut views = BTreeMap::new();
    for (number, edit) in
        edits.iter().enumerate().filter(|(_, edit)| edit.points().iter().all(|point| point.is_finite()))
    {
        match *edit {
            Edit::Split(from, to) => cuts.push(Segment { from, to }),
            Edit::Paint(eye, range) if map.contains(eye) && range.is_finite() => {
                let (fan, within) = view(scene, eye, range)?;
                // The rest of its outline is walls. A shadow's edge runs a little into the wall that it ends on.
                let shadows = fan
                    .sides()
                    .filter(|side| side.from.perp_dot(side.to).abs() < 1e-6 * side.length().max(1.0));
                let longer = |side: Segment| {
                    side.map(|end| fan.eye() + end + (end - side.middle()).normalize_or_zero() * 1e-4)
                };
                cuts.extend(
                    shadows
                        .filter_map(|side| within.clip(longer(side)))
                        .chain(farscroll_world::Outline::from(within).edges()),
                );
                views.insert(number, (fan, within));
            }
            _ => {}
        }
    }
    let cuts = cuts.into_iter().filter_map(|line| Some((map.clip(line)?, Kind::Open)));
    let mesh = Mesh::new(map, &barriers.iter().copied().chain(cuts).collect::<Vec<_>>())?;

    let mut near = 0;
    let place = |triangle: usize| {
        let middle = mesh.middle(triangle);
        near = first.triangle_at(middle, near);
        (
            rooms[near],
            [0, 1].map(|axis| splits[&rooms[near]][axis].partition_point(|&line| line < middle[axis])),
        )
    };
    let places: Vec<(usize, [usize; 2])> = (0..mesh.triangles.len()).map(place).collect();
    let mut regions = Regions::joined(&mesh, |[a, b], _| places[a] == places[b]);
    if let Cutting::Rooms(side) = cutting {
        let scrap = f64::from(side).powi(2) / 16.0;
        regions.absorb(&mesh, |a, b| places[a].0 == places[b].0, |area, _| area < scrap);
        regions.absorb(&mesh, |_, _| true, |_, _| false);
    }
    let (mut labels, mut idle) = (regions.labels(), Vec::new());
    for (number, edit) in edits.iter().enumerate() {
        let is_sound = edit
            .points()
            .iter()
            .all(|&point| map.contains(point) || point.is_finite() && matches!(edit, Edit::Split(..)));
        if !is_sound || !apply(&mesh, &mut labels, edit, views.get(&number)) {
            idle.push(number);
        }
    }
    let edits = edits.iter().enumerate().filter(|(number, _)| !idle.contains(number)).map(|(_, edit)| edit);
    Ok(Rooms { chunks: chunks::make(&mesh, &labels, scene, cutting, edits, family), idle })
}

/// Returns whether it did anything. Each label is the first of its own triangles.
fn apply(mesh: &Mesh, labels: &mut Vec<usize>, edit: &Edit, view: Option<&(Fan, Rect)>) -> bool {
    let is_crossed =
        |line: Segment, ends: [usize; 2]| ends.iter().all(|&end| line.distance(mesh.point(end)) < 1e-4);
    let all = 0..labels.len();
    let (is_touched, mut regions): (Vec<bool>, _) = match (edit, view) {
        (Edit::Merge(points), _) => {
            let merged: Vec<usize> = points.iter().map(|&point| labels[mesh.triangle_at(point, 0)]).collect();
            let first = merged.iter().copied().min().unwrap_or(0);
            labels.iter_mut().filter(|label| merged.contains(label)).for_each(|label| *label = first);
            return merged.iter().any(|&label| label != first);
        }
        (&Edit::Split(from, to), _) => {
            let line = Segment { from, to };
            let crossed = mesh
                .inner_sides()
                .filter(|&([a, b], side)| labels[a] == labels[b] && is_crossed(line, side.ends));
            let crossed: Vec<[usize; 2]> = crossed.map(|(pair, _)| pair).collect();
            let mut regions =
                Regions::joined(mesh, |[a, b], side| labels[a] == labels[b] && !is_crossed(line, side.ends));
            let parted: Vec<usize> = crossed
                .into_iter()
                .filter(|&[a, b]| regions.of(a) != regions.of(b))
                .map(|[a, _]| labels[a])
                .collect();
            (all.clone().map(|triangle| parted.contains(&labels[triangle])).collect(), regions)
        }
        (_, Some((fan, within))) => {
            let is_seen: Vec<bool> = all
                .clone()
                .map(|triangle| mesh.middle(triangle))
                .map(|at| within.contains(at) && fan.contains(at))
                .collect();
            let entered: std::collections::BTreeSet<usize> =
                all.clone().filter(|&triangle| is_seen[triangle]).map(|triangle| labels[triangle]).collect();
            let regions = Regions::joined(mesh, |[a, b], _| {
                is_seen[a] == is_seen[b] && (is_seen[a] || labels[a] == labels[b])
            });
            (all.clone().map(|triangle| entered.contains(&labels[triangle])).collect(), regions)
        }
        (edit, None) => return !matches!(edit, Edit::Paint(..)),
    };
    // The scraps that a line leaves beyond a wall, and the shadows of pillars, are no chunks.
    regions.absorb(mesh, |a, b| is_touched[a] && is_touched[b], |_, _| false);
    all.filter(|&triangle| !is_touched[triangle])
        .for_each(|triangle| _ = regions.join(triangle, labels[triangle]));
    std::mem::replace(labels, regions.labels()) != *labels
}
