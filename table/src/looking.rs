//! What an audience sees and knows.

use farscroll_world::{Door, DoorKind, DoorState, Eye, Lamp, Mask, Rect, Vision, is_dark};
use glam::DVec2;

use crate::error::Result;
use crate::{Audience, MapId, Overlay, OverlayId, Shape, Table, Token, TokenId};

/// Where tokens are that are in the middle of a move.
pub type Poses = rustc_hash::FxHashMap<TokenId, DVec2>;

/// The most fixed lights that one view takes in; the furthest from its middle are left out.
const MOST_LAMPS: usize = 4_000;

impl Table {
    pub fn ambient(&mut self, map: MapId) -> Result<[u8; 3]> {
        let packs = self.scenery(map)?.land().lighting();
        Ok(self.game.maps[&map].ambient.unwrap_or(packs.ambient))
    }

    pub fn eye(&mut self, map: MapId, at: DVec2, sight: f64, darkvision: f64) -> Result<Eye> {
        let scenery = self.scenery(map)?;
        let darkvision = (darkvision > 0.0).then(|| scenery.sight(at, darkvision.min(sight))).transpose()?;
        Ok(Eye { sight: scenery.sight(at, sight)?, darkvision })
    }

    pub(crate) fn eye_of(&mut self, id: TokenId, poses: &Poses) -> Result<Eye> {
        let &Token { map, at, sight, darkvision, .. } = &self.game.tokens[&id];
        self.eye(map, poses.get(&id).copied().unwrap_or(at), sight, darkvision)
    }

    /// Those of the tokens whose sight players share.
    pub fn eyes(&mut self, map: MapId, audience: Audience, poses: &Poses) -> Result<Vec<Eye>> {
        let theirs =
            self.game.tokens_on(map).filter(|(_, token)| token.is_open_to(audience) && token.sight > 0.0);
        let theirs: Vec<TokenId> = theirs.map(|(id, _)| id).collect();
        theirs.into_iter().map(|id| self.eye_of(id, poses)).collect()
    }

    /// The lights, fixed and carried, that may reach any of some areas.
    pub fn lamps(&mut self, map: MapId, areas: &[Rect], poses: &Poses) -> Result<Vec<Lamp>> {
        let carried = (self.game.tokens_on(map))
            .filter_map(|(id, token)| token.lamp(poses.get(&id).copied().unwrap_or(token.at)))
            .filter(|light| areas.iter().any(|area| area.touches(light.bounds())));
        let carried: Vec<_> = carried.map(|light| (light, false)).collect();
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
        fixed.sort_by_key(|(id, light)| (*id, light.at.to_array().map(f64::to_bits)));
        fixed.dedup();
        let fixed = fixed.into_iter().map(|(id, light)| (light, is_baked && id.placement.is_some()));
        (fixed.chain(carried).filter(|(light, _)| !light.off && light.radius() > 0.0))
            .map(|(light, is_baked)| Ok(Lamp { reach: scenery.shine(&light)?, light, is_baked }))
            .collect()
    }

    /// All that decides what some eyes make out.
    pub(crate) fn vision(&mut self, map: MapId, eyes: Vec<Eye>, poses: &Poses) -> Result<Vision> {
        let ambient = self.ambient(map)?;
        let areas: Vec<Rect> = eyes.iter().map(|eye| eye.sight.bounds()).collect();
        let lamps = if is_dark(ambient) { self.lamps(map, &areas, poses)? } else { Vec::new() };
        Ok(Vision { eyes, lamps, ambient })
    }

    /// Whether an audience with some vision sees a token that stands at `at`.
    pub fn sees_token(
        &mut self,
        audience: Audience,
        vision: &Vision,
        id: TokenId,
        at: DVec2,
    ) -> Result<bool> {
        let token = &self.game.tokens[&id];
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
    pub fn known_tokens(&mut self, audience: Audience) -> Result<Vec<TokenId>> {
        if audience == Audience::Gm {
            return Ok(self.game.tokens.keys().copied().collect());
        }
        let theirs = self.game.tokens.values().filter(|token| token.is_open_to(audience));
        let maps: std::collections::BTreeSet<MapId> = theirs.map(|token| token.map).collect();
        let mut known = Vec::new();
        for map in maps {
            let eyes = self.eyes(map, audience, &Poses::default())?;
            let vision = self.vision(map, eyes, &Poses::default())?;
            for (id, at) in self.game.tokens_on(map).map(|(id, token)| (id, token.at)).collect::<Vec<_>>() {
                known.extend(self.sees_token(audience, &vision, id, at)?.then_some(id));
            }
        }
        known.sort();
        Ok(known)
    }

    /// The ground that an audience remembers, in the blocks that `area` touches. The GM gets the
    /// party's.
    pub fn explored(&mut self, map: MapId, audience: Audience, area: Rect) -> Result<Mask> {
        let player = match audience {
            Audience::Player(player) if !self.game.shares_fog() => Some(player),
            _ => None,
        };
        self.fog.read(&self.store, map, player, area)
    }
}

impl Audience {
    /// Whether they can tell that a door is one.
    pub fn knows_door(self, door: &Door) -> bool {
        self == Self::Gm || door.kind != DoorKind::Secret || door.state == DoorState::Open
    }

    /// The overlays of a map that they may have, given the ground that they remember.
    pub fn overlays<'a>(
        self,
        game: &'a crate::Game,
        map: MapId,
        explored: &'a Mask,
    ) -> impl Iterator<Item = (OverlayId, &'a Overlay)> {
        let is_known = move |overlay: &Overlay| match overlay.shape {
            _ if self == Self::Gm => true,
            _ if overlay.hidden => false,
            Shape::Sound { .. } => false,
            _ if Self::from(overlay.author) == self => true,
            Shape::Note { .. } => explored.contains(overlay.at),
            _ => explored.touches(overlay.bounds()),
        };
        let on_map = game.overlays.iter().filter(move |(_, overlay)| overlay.map == map && is_known(overlay));
        on_map.map(|(&id, overlay)| (id, overlay))
    }
}
