//! What stands on some ground, as one scene again.

use farscroll_chunker::Scene;
use farscroll_table::{Knowledge, MapId, Refusal, Shape};
use farscroll_world::{Extra, Fixture, Lighting, Outline, Placeable, Rect, Segment, Thing, Wall};
use glam::DVec2;

use crate::scene::is_painted_in;

/// Those within an outline, with what cutting parted joined and what it doubled single.
fn whole_walls(mut walls: Vec<Wall>, within: &Outline) -> Vec<Wall> {
    let parts = |wall: &Wall| {
        let wall = wall.clone();
        within.clip(wall.segment()).into_iter().map(move |Segment { from, to }| Wall { from, to, ..wall })
    };
    let (bounds, is_rect) = (within.bounds(), within.is_rect());
    let is_inside = |wall: &mut Wall| is_rect && bounds.contains(wall.from) && bounds.contains(wall.to);
    let mut inside: Vec<Wall> = walls.extract_if(.., is_inside).collect();
    inside.extend(walls.iter().flat_map(parts));
    farscroll_world::rejoined(inside)
}

/// It counts as lost all that neither it nor the picture of the ground holds.
pub(super) fn gather(table: &mut dyn Knowledge, map: MapId, within: &Outline) -> Result<Scene, Refusal> {
    let (ambient, bounds) = (table.ambient(map)?, within.bounds());
    let scenery = table.scenery(map)?;
    // What lies just off the map goes with the ground that is nearest to it.
    let edge = scenery.edge().map(|edge| edge.grown(-1e-6));
    let holds = |point: DVec2| within.contains(edge.map_or(point, |edge: Rect| edge.nearest(point)));
    let mut scene = Scene { lighting: Lighting { ambient, ..scenery.land().lighting() }, ..Scene::default() };
    let mut walls = Vec::new();
    for (_, fixture) in scenery.walls_and_doors(bounds)? {
        match fixture {
            Fixture::Wall(wall) => walls.push(wall),
            Fixture::Door(door) if holds(door.from) || !within.clip(door.segment()).is_empty() => {
                scene.doors.push(door)
            }
            _ => {}
        }
    }
    whole_walls(walls, within).into_iter().for_each(|wall| scene.add_wall(wall.segment(), wall.blocks));
    scene.lights =
        scenery.lights(bounds)?.into_iter().map(|(_, light)| light).filter(|light| holds(light.at)).collect();

    for (.., thing) in scenery.land().built().into_iter().flat_map(|built| built.placeables(bounds)) {
        if let Placeable::Note { at, text } = thing
            && holds(at)
        {
            scene.extras.push(Extra { at, hidden: true, thing: Thing::Note { text } });
        }
    }

    let game = table.game();
    for overlay in game
        .overlays
        .values()
        .filter(|overlay| overlay.map == map && !is_painted_in(overlay) && holds(overlay.at))
    {
        match &overlay.shape {
            Shape::Note { text } => scene.extras.push(Extra {
                at: overlay.at,
                hidden: overlay.hidden,
                thing: Thing::Note { text: text.clone() },
            }),
            Shape::Prop { overhead: true, .. } => scene.lose("pieces of roofs and foregrounds"),
            Shape::Prop { .. } | Shape::Drawing { .. } => scene.lose("hidden props and drawings"),
            Shape::Sound { .. } => scene.lose("sounds"),
            Shape::Terrain { .. } => scene.lose("areas of difficult terrain"),
            Shape::Circle { .. } | Shape::Cone { .. } | Shape::Line { .. } => scene.lose("templates"),
        }
    }
    game.tokens_on(map).filter(|(_, token)| holds(token.at)).for_each(|_| scene.lose("tokens"));
    game.portals
        .values()
        .filter(|portal| portal.map == map && holds(portal.at))
        .for_each(|_| scene.lose("portals"));
    Ok(scene)
}
