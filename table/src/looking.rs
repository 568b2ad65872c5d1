//! What an audience sees and knows.

use std::borrow::Cow;

use farscroll_world::{
    Area, Block, BlockKey, Door, DoorKind, DoorState, Eye, FixtureId, Lamp, Light, Mask, Rect, Scenery,
    Segment, Spill, Vision, is_dark,
};
use glam::DVec2;

use crate::error::Result;
use crate::fog::Layer;
use crate::{
    Audience, Completion, Game, MapId, Overlay, OverlayId, Path, Person, PlayerId, Portal, Shape, Table,
    Token, TokenId, Turns, language,
};

/// Where tokens are that are in the middle of a move.
pub type Poses = rustc_hash::FxHashMap<TokenId, DVec2>;

/// The most fixed lights that one view takes in; the furthest from its middle are left out.
const MOST_LAMPS: usize = 4_000;

/// In squares.
pub(crate) const BURIED_SIGHT: f64 = 0.1;

/// What gives a light.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LightSource {
    /// With where it stands.
    Fixed(FixtureId, [u64; 2]),
    Carried(TokenId),
}

impl LightSource {
    pub(crate) fn fixed(id: FixtureId, light: &Light) -> Self {
        Self::Fixed(id, light.at.to_array().map(f64::to_bits))
    }
}

/// A game as far as it is known here: all of it at a [`Table`], and in a [`Mirror`](crate::Mirror) what a
/// host has told.
pub trait Knowledge {
    fn game(&self) -> &Game;

    /// A number that changes whenever the game may have.
    fn revision(&self) -> u64;

    fn scenery(&mut self, map: MapId) -> Result<&mut Scenery>;

    /// The ground that an audience remembers, in the blocks that `area` touches. The GM gets the party's.
    fn explored(&mut self, map: MapId, audience: Audience, area: Rect) -> Result<Mask>;

    fn turns(&self, audience: Audience) -> Cow<'_, Turns>;

    /// That of an entry of the turn order, if any of it is known. `map` is the one that the audience is on.
    fn path_of(&self, audience: Audience, map: Option<MapId>, token: &str) -> Option<Cow<'_, Path>>;

    /// Whether the ground itself slows a walker at a point.
    fn is_difficult(&mut self, map: MapId, at: DVec2) -> Result<bool>;

    /// The light whose sources are not known here.
    fn spills(&self) -> Vec<Spill> {
        Vec::new()
    }

    /// Offers only what `who` may know and do.
    fn complete(&mut self, who: Person, line: &str) -> Completion {
        language::complete(self, who, line)
    }

    fn ambient(&mut self, map: MapId) -> Result<[u8; 3]> {
        let packs = self.scenery(map)?.land().lighting();
        Ok(self.game().maps[&map].ambient.unwrap_or(packs.ambient))
    }

    fn eye(&mut self, map: MapId, at: DVec2, sight: f64, darkvision: f64) -> Result<Eye> {
        let scenery = self.scenery(map)?;
        let darkvision = (darkvision > 0.0).then(|| scenery.sight(at, darkvision.min(sight))).transpose()?;
        Ok(Eye { sight: scenery.sight(at, sight)?, darkvision })
    }

    fn eye_of(&mut self, id: TokenId, poses: &Poses) -> Result<Eye> {
        let &Token { map, at, sight, darkvision, .. } = &self.game().tokens[&id];
        let at = poses.get(&id).copied().unwrap_or(at);
        let sight = if self.is_buried(map, at)? { sight.min(BURIED_SIGHT) } else { sight };
        self.eye(map, at, sight, darkvision)
    }

    /// Whether a point is within a group's rock, where an edit may leave a token. Rock has walls only round its edge,
    /// so from there one would see them all.
    fn is_buried(&mut self, map: MapId, at: DVec2) -> Result<bool> {
        let (scenery, near) = (self.scenery(map)?, Area::at(at).grown(1));
        let Some(squares) =
            scenery.land().built().map(|built| built.squares(near)).filter(|all| all[4].is_filled())
        else {
            return Ok(false);
        };
        for (floor, _) in near.squares().zip(squares).filter(|(_, square)| !square.is_filled()) {
            if !scenery.stops(Segment { from: at, to: floor.as_dvec2() + 0.5 })? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Those of the tokens whose sight players share.
    fn eyes(&mut self, map: MapId, audience: Audience, poses: &Poses) -> Result<Vec<Eye>> {
        let theirs =
            self.game().tokens_on(map).filter(|(_, token)| token.is_open_to(audience) && token.sight > 0.0);
        let theirs: Vec<TokenId> = theirs.map(|(id, _)| id).collect();
        theirs.into_iter().map(|id| self.eye_of(id, poses)).collect()
    }

    /// The lights, fixed and carried, that may reach any of some areas.
    fn lamps(&mut self, map: MapId, areas: &[Rect], poses: &Poses) -> Result<Vec<Lamp>> {
        Ok(self.lamps_with_sources(map, areas, poses)?.into_iter().map(|(_, lamp)| lamp).collect())
    }

    fn lamps_with_sources(
        &mut self,
        map: MapId,
        areas: &[Rect],
        poses: &Poses,
    ) -> Result<Vec<(LightSource, Lamp)>> {
        let carried = (self.game().tokens_on(map))
            .filter_map(|(id, token)| Some((id, token.lamp(poses.get(&id).copied().unwrap_or(token.at))?)))
            .filter(|(_, light)| areas.iter().any(|area| area.touches(light.bounds())));
        let carried: Vec<_> = carried.map(|(id, light)| (LightSource::Carried(id), light, false)).collect();
        let scenery = self.scenery(map)?;
        let is_baked = scenery.land().lighting().baked;
        let mut fixed = Vec::new();
        for &area in areas {
            let mut here = scenery.lights(area)?;
            if here.len() > MOST_LAMPS {
                let distance = |at: DVec2| at.distance_squared(area.centre());
                here.select_nth_unstable_by(MOST_LAMPS, |a, b| distance(a.1.at).total_cmp(&distance(b.1.at)));
                here.truncate(MOST_LAMPS);
            }
            fixed.append(&mut here);
        }
        fixed.sort_by_key(|(id, light)| LightSource::fixed(*id, light));
        fixed.dedup();
        let fixed = fixed
            .into_iter()
            .map(|(id, light)| (LightSource::fixed(id, &light), light, is_baked && id.placement.is_some()));
        (fixed.chain(carried).filter(|(_, light, _)| !light.off && light.radius() > 0.0))
            .map(|(source, light, is_baked)| {
                Ok((source, Lamp { reach: scenery.shine(&light)?, light, is_baked }))
            })
            .collect()
    }

    /// All that decides what some eyes make out.
    fn vision(&mut self, map: MapId, eyes: Vec<Eye>, poses: &Poses) -> Result<Vision> {
        let ambient = self.ambient(map)?;
        let areas: Vec<Rect> = eyes.iter().map(|eye| eye.sight.bounds()).collect();
        let lamps = if is_dark(ambient) { self.lamps(map, &areas, poses)? } else { Vec::new() };
        Ok(Vision { eyes, lamps, ambient, spills: Vec::new() })
    }

    /// Whether an audience with some vision sees a token that stands at `at`.
    fn sees_token(&mut self, audience: Audience, vision: &Vision, id: TokenId, at: DVec2) -> Result<bool> {
        let token = &self.game().tokens[&id];
        if token.is_open_to(audience) || token.hidden || token.size <= 1.0 {
            return Ok(token.is_open_to(audience) || !token.hidden && vision.sees(at));
        }
        // A large one shows by any quarter of it, but not by one that sticks through a wall.
        let (map, reach) = (token.map, token.size / 4.0);
        let points = Rect::about(at, reach).corners().into_iter().chain([at]);
        let seen: Vec<DVec2> = points.filter(|&point| vision.sees(point)).collect();
        Ok(!seen.is_empty() && {
            let body = self.scenery(map)?.sight(at, 2.0 * reach)?;
            seen.into_iter().any(|point| body.contains(point))
        })
    }

    /// The tokens that an audience has or sees, on any map.
    fn known_tokens(&mut self, audience: Audience) -> Result<Vec<TokenId>> {
        if audience == Audience::Gm {
            return Ok(self.game().tokens.keys().copied().collect());
        }
        let theirs = self.game().tokens.values().filter(|token| token.is_open_to(audience));
        let maps: std::collections::BTreeSet<MapId> = theirs.map(|token| token.map).collect();
        let mut known = Vec::new();
        for map in maps {
            let eyes = self.eyes(map, audience, &Poses::default())?;
            let vision = self.vision(map, eyes, &Poses::default())?;
            for (id, at) in self.game().tokens_on(map).map(|(id, token)| (id, token.at)).collect::<Vec<_>>() {
                known.extend(self.sees_token(audience, &vision, id, at)?.then_some(id));
            }
        }
        known.sort();
        Ok(known)
    }
}

impl Knowledge for Table {
    fn game(&self) -> &Game {
        &self.game
    }

    fn revision(&self) -> u64 {
        Table::revision(self)
    }

    fn scenery(&mut self, map: MapId) -> Result<&mut Scenery> {
        Table::scenery(self, map)
    }

    fn explored(&mut self, map: MapId, audience: Audience, area: Rect) -> Result<Mask> {
        self.fog.read(&self.store, map, self.keeper(audience), area)
    }

    fn turns(&self, audience: Audience) -> Cow<'_, Turns> {
        Cow::Owned(self.game.turns_for(audience))
    }

    fn path_of(&self, audience: Audience, map: Option<MapId>, token: &str) -> Option<Cow<'_, Path>> {
        self.game.path_for(audience, map, self.game.token_named(token)?).map(Cow::Owned)
    }

    fn is_difficult(&mut self, map: MapId, at: DVec2) -> Result<bool> {
        Ok(Table::scenery(self, map)?.is_difficult(at)?)
    }
}

impl Table {
    /// Whose fog an audience has. `None` is the party's.
    fn keeper(&self, audience: Audience) -> Option<PlayerId> {
        match audience {
            Audience::Player(player) if !self.game.shares_fog() => Some(player),
            _ => None,
        }
    }

    pub(crate) fn explored_block(&mut self, map: MapId, audience: Audience, key: BlockKey) -> Result<Block> {
        let keeper = self.keeper(audience);
        let explored = self.fog.block(&self.store, (map, Layer::explored(keeper), key))?.clone();
        Ok(explored.union(self.fog.block(&self.store, (map, Layer::revealed(keeper), key))?))
    }
}

impl Audience {
    /// Whether they can tell that a door is one.
    pub fn knows_door(self, door: &Door) -> bool {
        self == Self::Gm || door.kind != DoorKind::Secret || door.state == DoorState::Open
    }

    /// Whether they may have an overlay, given the ground that they remember.
    pub(crate) fn knows_overlay(self, overlay: &Overlay, explored: &Mask) -> bool {
        match overlay.shape {
            _ if self == Self::Gm => true,
            _ if overlay.hidden => false,
            Shape::Sound { .. } => false,
            _ if Self::from(overlay.author) == self => true,
            Shape::Note { .. } => explored.contains(overlay.at),
            _ => explored.touches(overlay.bounds()),
        }
    }

    pub fn knows_portal(self, portal: &Portal, explored: &Mask) -> bool {
        self == Self::Gm || !portal.hidden && explored.contains(portal.at)
    }

    /// Those of a map that they may have.
    pub fn overlays<'a>(
        self,
        game: &'a Game,
        map: MapId,
        explored: &'a Mask,
    ) -> impl Iterator<Item = (OverlayId, &'a Overlay)> {
        let known = game
            .overlays
            .iter()
            .filter(move |(_, overlay)| overlay.map == map && self.knows_overlay(overlay, explored));
        known.map(|(&id, overlay)| (id, overlay))
    }
}
