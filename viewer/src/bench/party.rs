//! The game that the lit flight shows. It is played through commands, and it keeps pace with the
//! camera, so that every frame has the whole scene in it.

use std::collections::BTreeSet;
use std::sync::Arc;

use farscroll_table::{Audience, Person, Refusal, Table, point_text, route};
use farscroll_world::{Camera, Land, Rect};
use glam::{DVec2, dvec2, ivec2};

use super::route::{camera_at, camera_on, squares_walked};
use super::{BenchScene, Stride, fight};
use crate::scene::Sketch;

const TOKENS: usize = 30;
const LIGHTS: usize = 12;
/// The side of the rooms that a map with no walls is given, in squares.
const ROOM: f64 = 12.0;
/// One room in so many starts unexplored.
const UNEXPLORED: i32 = 11;

pub(crate) struct Party {
    pub(crate) audience: Audience,
    pub(super) is_fighting: bool,
    /// The ground round the camera in which the tokens and lights are kept, in squares.
    window: DVec2,
    /// Those of the lights, then of the tokens but the walker.
    places: Vec<DVec2>,
    /// The walker's last squares.
    trail: Vec<DVec2>,
    /// In a labyrinth: the strides whose doors have been opened, and the ground that was last revealed.
    opened: usize,
    revealed: Rect,
}

fn run(table: &mut Table, lines: &[String]) -> Result<(), Refusal> {
    let lines: Vec<&str> = lines.iter().map(String::as_str).collect();
    table.run_all(Person::Gm, &lines, false).into_iter().try_for_each(|reply| reply.outcome.map(drop))
}

/// Rooms near the route, each with two pillars and a way out on every side.
fn rooms(map: &Land, has_walls: bool) -> Vec<String> {
    let mut rooms = BTreeSet::new();
    for second in 0..60 {
        let middle = (camera_at(map, f64::from(second) / 2.0).0.centre / ROOM).floor().as_ivec2();
        rooms.extend((-6..=6).flat_map(|y| (-6..=6).map(move |x| (middle + ivec2(x, y)).to_array())));
    }
    let mut lines = Vec::new();
    for [x, y] in rooms {
        let corner = ivec2(x, y).as_dvec2() * ROOM;
        let listed = |points: &[DVec2]| {
            points.iter().map(|&point| point_text(corner + point)).collect::<Vec<_>>().join(" ")
        };
        let pillars = [dvec2(3.0, 3.0), dvec2(8.0, 8.0)].map(|at| Rect::new(at, DVec2::ONE).corners());
        let walls = [vec![dvec2(-3.0, 0.0), dvec2(3.0, 0.0)], vec![dvec2(0.0, -3.0), dvec2(0.0, 3.0)]];
        let walls = walls.into_iter().chain(pillars.map(|[a, b, c, d]| vec![a, b, c, d, a]));
        lines.extend(walls.filter(|_| !has_walls).map(|points| format!("wall add {}", listed(&points))));
        if (x * 3 + y).rem_euclid(UNEXPLORED) == 0 {
            lines.push(format!("fog hide {}", listed(&[DVec2::ZERO, DVec2::splat(ROOM)])));
        }
    }
    lines
}

impl Party {
    /// `walk` is empty unless the map is a labyrinth.
    pub(crate) fn gather(table: &mut Table, walk: &[Stride], scene: BenchScene) -> Result<Self, Refusal> {
        let id = table.game().gm_map();
        let map = &Arc::clone(table.scenery(id)?.land());
        let is_fighting = matches!(scene, BenchScene::Fight { .. });
        let (camera, _) = match walk {
            _ if is_fighting => fight::camera_at(map, 0.0),
            [] => camera_at(map, 0.0),
            _ => camera_on(map, walk, 0.0),
        };
        let (start, screen) = (camera.centre, camera.world_rect().size());
        let window = screen.min(map.edge().map_or(screen, Rect::size)).floor().max(DVec2::ONE);
        // Steps of the plastic number spread points evenly over a rectangle.
        let place = |index: usize| {
            (start + ((dvec2(0.754_878, 0.569_840) * index as f64).fract() - 0.5) * window).floor() + 0.5
        };
        let places: Vec<DVec2> = (0..LIGHTS + if is_fighting { 0 } else { TOKENS - 1 }).map(place).collect();
        let mut lines = vec!["map set --ambient dark".to_owned(), "player add Player".to_owned()];
        if map.labyrinth().is_some() && is_fighting {
            lines.push(reveal(camera.world_rect().grown(3.0)));
        } else if walk.is_empty() {
            lines.push(reveal(Rect::about(start, 2000.0)));
            lines.extend(rooms(
                map,
                !table.scenery(id)?.walls_and_doors(Rect::about(start, 60.0))?.is_empty(),
            ));
        }
        lines.push(format!("token add Walker {} --owner Player --light torch --hp 20", point_text(start)));
        lines.extend(places[..LIGHTS].iter().map(|&at| add_light(at)));
        // A player's own tokens are drawn wherever they stand, so all thirty always are.
        lines.extend((1..).zip(&places[LIGHTS..]).map(|(number, &at)| {
            format!("token add \"Guard {number}\" {} --owner Player --sight 0 --hp 10", point_text(at))
        }));
        if let BenchScene::Fight { tracks } = scene {
            lines.extend(fight::lines(map, tracks));
        }
        run(table, &lines)?;
        let audience = table.game().player_named("Player").map_or(Audience::Party, Audience::Player);
        Ok(Self {
            audience,
            is_fighting,
            window,
            places,
            trail: Vec::new(),
            opened: 0,
            revealed: Rect::default(),
        })
    }

    /// Walks the walker on, and brings round what the camera has left behind. Returns the path to draw.
    pub(crate) fn keep_up(
        &mut self,
        table: &mut Table,
        camera: &Camera,
        seconds: f64,
        walk: &[Stride],
    ) -> Result<Sketch, Refusal> {
        let (mut walker, mut lines) = (camera.centre, Vec::new());
        if walk.is_empty() {
            walker += DVec2::from_angle(seconds * 1.5) * self.window.min_element() / 6.0;
        } else {
            let walked = squares_walked(table.scenery(table.game().gm_map())?.land(), seconds) as usize;
            let ahead = &walk[std::mem::replace(&mut self.opened, (walked + 2).min(walk.len()))..self.opened];
            for door in ahead.iter().filter_map(|stride| stride.door) {
                // It may be gone, if the way doubles back through ground that has shifted.
                table.run(Person::Gm, &format!("door open {}", point_text(door)));
            }
            // Most of the screen must be explored, or there would be little to draw.
            if self.revealed.union(camera.world_rect()) != self.revealed {
                self.revealed = camera.world_rect().grown(4.0);
                lines.push(reveal(self.revealed));
            }
        }
        lines.push(format!("token move Walker {} --free", point_text(walker)));
        for (index, place) in self.places.iter_mut().enumerate() {
            let wrapped = *place + ((camera.centre - *place) / self.window).round() * self.window;
            match (std::mem::replace(place, wrapped), index.checked_sub(LIGHTS)) {
                (old, _) if old == wrapped => {}
                (old, None) => {
                    lines.extend([format!("light remove {}", point_text(old)), add_light(wrapped)])
                }
                (_, Some(guard)) => {
                    lines.push(format!("token move \"Guard {}\" {}", guard + 1, point_text(wrapped)))
                }
            }
        }
        run(table, &lines)?;
        self.trail.push(farscroll_table::snap(walker, 1.0));
        self.trail.dedup();
        self.trail.drain(..self.trail.len().saturating_sub(20));
        let (path, length) = route(self.trail[0], &self.trail, Some(1.0));
        Ok(Sketch::Route {
            path,
            text: format!("{} ft", (length.straight + length.diagonal) * 5.0),
            is_blocked: false,
            ghosts: Vec::new(),
            paces: None,
        })
    }
}

fn reveal(area: Rect) -> String {
    format!("fog reveal {} {}", point_text(area.min), point_text(area.max))
}

fn add_light(at: DVec2) -> String {
    format!("light add {} --radii 2,4", point_text(at))
}
