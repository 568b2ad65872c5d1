//! The overlays and the portals that someone knows of.

use std::collections::BTreeSet;

use farscroll_world::{BlockKey, Mask, Rect};

use super::ledger::Ledger;
use super::scene::{Telling, touches_any};
use crate::share::news::{Kind, News};
use crate::{Audience, MapId, Overlay, OverlayId, Person, Portal, PortalId, Shape};

pub(super) struct Marks {
    /// Fog may part a drawing into several.
    overlays: Ledger<(OverlayId, usize)>,
    portals: Ledger<PortalId>,
}

impl Default for Marks {
    fn default() -> Self {
        Self { overlays: Ledger::new(Kind::Overlay), portals: Ledger::new(Kind::Portal) }
    }
}

/// A drawing's runs of strokes that touch explored ground. Anything else is whole.
fn known_parts(overlay: &Overlay, fog: &Mask) -> Vec<Overlay> {
    let Shape::Drawing { width, .. } = overlay.shape else { return vec![overlay.clone()] };
    let points = overlay.points();
    let strokes: Vec<_> = points
        .windows(2)
        .map(|ends| (ends, fog.touches(Rect::between(ends[0], ends[1]).grown(width + 0.1))))
        .collect();
    let part = |run: &[(&[glam::DVec2], bool)]| {
        let at = run[0].0[0];
        let points = [at]
            .into_iter()
            .chain(run.iter().map(|(ends, _)| ends[1]))
            .map(|point| farscroll_world::tidy(point - at));
        Overlay { at, shape: Shape::Drawing { points: points.collect(), width }, ..*overlay }
    };
    strokes.chunk_by(|a, b| a.1 == b.1).filter(|run| run[0].1).map(part).collect()
}

impl Marks {
    pub(super) fn retain(&mut self, out: &mut Vec<News>, is_held: impl Fn(Rect) -> bool) {
        self.overlays.retain(
            out,
            |_, news| matches!(news, News::Overlay { overlay, .. } if is_held(overlay.bounds())),
        );
        self.portals.retain(
            out,
            |_, news| matches!(news, News::Portal { portal, .. } if is_held(Rect::about(portal.at, 0.0))),
        );
    }

    pub(super) fn tell_overlay(
        &mut self,
        telling: &mut Telling,
        (map, who): (MapId, Person),
        key: OverlayId,
        fog: &Mask,
        held: &BTreeSet<BlockKey>,
    ) {
        let known = telling.table.game.overlays.get(&key).filter(|overlay| {
            overlay.map == map
                && touches_any(held, overlay.bounds())
                && Audience::from(who).knows_overlay(overlay, fog)
        });
        let number = known.filter(|overlay| overlay.obeys(who)).map(|_| key);
        let parts = known
            .map(|overlay| if number.is_some() { vec![overlay.clone()] } else { known_parts(overlay, fog) });
        let parts = parts.unwrap_or_default();
        self.overlays.forget(telling.out, (key, parts.len())..=(key, usize::MAX));
        for (part, mut overlay) in parts.into_iter().enumerate() {
            let author = telling.lists.player(overlay.author).filter(|_| number.is_some());
            (overlay.map, overlay.author) =
                (telling.lists.map(map), author.map_or(Person::Gm, Person::Player));
            if let Shape::Prop { picture, .. } = &mut overlay.shape {
                *picture = telling.lists.picture(*picture);
            }
            self.overlays.tell(telling.out, (key, part), |id| News::Overlay {
                id,
                number,
                overlay: overlay.into(),
            });
        }
    }

    /// Of where a portal leads, a player is told nothing.
    pub(super) fn survey(
        &mut self,
        telling: &mut Telling,
        (map, who): (MapId, Person),
        area: Rect,
        fog: &Mask,
        held: &BTreeSet<BlockKey>,
    ) {
        let places = telling.places;
        for (&id, _) in places.iter().filter(|(_, (on, bounds))| *on == map && bounds.touches(area)) {
            self.tell_overlay(telling, (map, who), id, fog, held);
        }
        let (portals, lists) = (&telling.table.game.portals, &*telling.lists);
        let is_known = |portal: &Portal| portal.map == map && Audience::from(who).knows_portal(portal, fog);
        self.portals.retain(telling.out, |id, _| portals.get(id).is_some_and(is_known));
        for (&key, portal) in
            portals.iter().filter(|(_, portal)| area.contains(portal.at) && is_known(portal))
        {
            let (to_map, to) = if who == Person::Gm { (portal.to_map, portal.to) } else { (map, None) };
            let portal = Portal { map: lists.map(map), to_map: lists.map(to_map), to, ..*portal };
            self.portals.tell(telling.out, key, |id| News::Portal { id, portal });
        }
    }
}
