//! Which players saw a token: ever, for the turn order, and at each square, for its path.

use std::collections::BTreeSet;

use farscroll_world::{Rect, Vision};
use glam::DVec2;

use crate::error::Result;
use crate::game::Record;
use crate::{Audience, Knowledge, MapId, PlayerId, Poses, Table, Token, TokenId, Walk};

/// All the ground that a token stands on while some walks are made, and `margin` round it.
fn range(id: TokenId, token: &Token, walks: &[Walk], margin: f64) -> Rect {
    let way = walks.iter().filter(|walk| walk.token == id).flat_map(|walk| walk.path.iter().copied());
    Rect::around(way.chain([token.at])).unwrap_or_default().grown(margin)
}

impl Table {
    /// The players who might see some of an area while some walks are made.
    pub(super) fn onlookers(&self, map: MapId, area: Rect, walks: &[Walk]) -> BTreeSet<PlayerId> {
        let party = self.game.tokens_on(map).filter(|(_, token)| token.is_open_to(Audience::Party));
        let near = party.filter(|&(id, token)| range(id, token, walks, token.sight).touches(area));
        near.flat_map(|(_, token)| token.watchers()).collect()
    }

    /// What a player makes out, by those of their eyes that `may_see` anything of interest. Mostly none does, and
    /// then no light is worked out.
    fn glance(
        &mut self,
        (map, player): (MapId, PlayerId),
        poses: &Poses,
        may_see: impl Fn(&farscroll_world::Fan) -> bool,
    ) -> Result<Vision> {
        let mut eyes = self.eyes(map, Audience::Player(player), poses)?;
        eyes.retain(|eye| may_see(&eye.sight));
        if eyes.is_empty() { Ok(Vision::default()) } else { self.vision(map, eyes, poses) }
    }

    /// Those among some players who see both a token, which is at `at`, and a spot. Its own people always do.
    pub(super) fn witnesses(
        &mut self,
        (map, id): (MapId, TokenId),
        among: &BTreeSet<PlayerId>,
        poses: &Poses,
        [at, spot]: [DVec2; 2],
    ) -> Result<Vec<PlayerId>> {
        let token = &self.game.tokens[&id];
        let (mut witnesses, is_hidden): (BTreeSet<PlayerId>, _) = (token.watchers().collect(), token.hidden);
        for &player in (among - &witnesses).iter().filter(|_| !is_hidden) {
            let vision = self.glance((map, player), poses, |sight| sight.contains(spot))?;
            let sees = vision.sees(spot) && self.sees_token(Audience::Player(player), &vision, id, at)?;
            witnesses.extend(sees.then_some(player));
        }
        Ok(witnesses.into_iter().collect())
    }

    /// Notes who now sees a creature for the first time, at the end of some walks or on the way. `lookers` are the
    /// tokens whose view may have changed, and `changed` those that may have come into anyone's.
    pub(crate) fn meet(
        &mut self,
        map: MapId,
        lookers: &[TokenId],
        changed: &BTreeSet<TokenId>,
        walks: &[Walk],
    ) -> Result<()> {
        let game = &self.game;
        let is_creature = |token: &Token| !token.hidden && !token.is_open_to(Audience::Party);
        let mut pairs = BTreeSet::new();
        for (id, token) in game.tokens_on(map).filter(|(_, token)| is_creature(token)) {
            let (body, met) = (range(id, token, walks, token.size), game.met.get(&id));
            let near = lookers.iter().map(|id| (*id, &game.tokens[id]));
            let near = near.filter(|&(id, looker)| range(id, looker, walks, looker.sight).touches(body));
            let all = changed.contains(&id).then(|| self.onlookers(map, body, walks));
            let players = near.flat_map(|(_, looker)| looker.watchers()).chain(all.into_iter().flatten());
            pairs.extend(
                players
                    .filter(|player| met.is_none_or(|met| !met.contains(player)))
                    .map(|player| (player, id)),
            );
        }
        let walks: Vec<Walk> =
            walks.iter().filter(|walk| walk.map == Some(map) && !walk.is_too_long()).cloned().collect();
        let lead =
            walks.iter().max_by(|a, b| a.length().total_cmp(&b.length())).filter(|_| !pairs.is_empty());
        let strides: Vec<f64> = lead.into_iter().flat_map(Walk::strides).chain([f64::INFINITY]).collect();
        for theirs in Vec::from_iter(pairs).chunk_by(|a, b| a.0 == b.0) {
            self.look_out((map, theirs[0].0), theirs.iter().map(|&(_, id)| id).collect(), &walks, &strides)?;
        }
        Ok(())
    }

    fn look_out(
        &mut self,
        (map, player): (MapId, PlayerId),
        mut strangers: Vec<TokenId>,
        walks: &[Walk],
        strides: &[f64],
    ) -> Result<()> {
        for &distance in strides {
            let place = |id: TokenId| {
                let (token, walk) = (&self.game.tokens[&id], walks.iter().find(|walk| walk.token == id));
                (id, walk.map_or(token.at, |walk| walk.at(distance)), token.size)
            };
            let places: Vec<(TokenId, DVec2, f64)> = strangers.iter().copied().map(place).collect();
            let may_see = |sight: &farscroll_world::Fan| {
                places.iter().any(|&(_, at, size)| {
                    sight.bounds().grown(size).contains(at) && (size > 1.0 || sight.contains(at))
                })
            };
            let poses = Walk::poses(walks, self.scenery(map)?, distance)?;
            let vision = self.glance((map, player), &poses, may_see)?;
            for (id, at, _) in places.into_iter().filter(|_| !vision.eyes.is_empty()) {
                if self.sees_token(Audience::Player(player), &vision, id, at)? {
                    let met = self.game.met.get(&id).into_iter().flatten().copied().chain([player]).collect();
                    self.put(Record::Met(id, Some(met)))?;
                    strangers.retain(|&other| other != id);
                }
            }
            if strangers.is_empty() {
                break;
            }
        }
        Ok(())
    }
}
