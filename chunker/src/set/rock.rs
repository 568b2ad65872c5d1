//! Tells a walled tile's floor from its rock, which walls alone do not say.

use farscroll_world::{Chunk, Passages, side_of};
use rustc_hash::FxHashMap;

/// Two open stretches this close, in squares, are parted by one wall that meets the outline.
const ONE_WALL: f64 = 0.3;

/// A tile's rock is as open to its outline as its passages are. The corners are taken for rock, and from
/// there each wall that meets the outline leads from rock to floor, or back.
pub(super) fn drop_exits_into_rock(chunk: &mut Chunk) {
    let (Some(passages), bounds) = (Passages::of(chunk), chunk.outline.bounds()) else { return };
    let behind = |exit: &farscroll_world::Exit| {
        let parts = passages.behind(exit.segment()).into_iter();
        parts.max_by(|a, b| a.0.length().total_cmp(&b.0.length())).map(|(_, passage)| passage)
    };
    let open: Vec<_> = chunk.exits.iter().filter_map(|exit| Some((exit.segment(), behind(exit)?))).collect();
    let mut is_rock: FxHashMap<u32, bool> = FxHashMap::default();
    for &(span, passage) in &open {
        if bounds.corners().iter().any(|&corner| span.distance(corner) < ONE_WALL) {
            is_rock.insert(passage, true);
        }
    }
    if open.iter().all(|(_, passage)| is_rock.contains_key(passage)) {
        return;
    }
    // Rock has no doors in it.
    let doorways = chunk.doors.iter().filter(|door| door.is_way_on());
    is_rock.extend(
        doorways.filter_map(|door| passages.at(door.segment().middle())).map(|passage| (passage, false)),
    );
    let is_pair = |pair: &&[(farscroll_world::Segment, u32)]| {
        side_of(bounds, pair[0].0.middle()) == side_of(bounds, pair[1].0.middle())
            && pair[0].0.to.distance(pair[1].0.from) < ONE_WALL
    };
    let pairs: Vec<[u32; 2]> =
        open.windows(2).filter(is_pair).flat_map(|p| [[p[0].1, p[1].1], [p[1].1, p[0].1]]).collect();
    let mut known = 0;
    while std::mem::replace(&mut known, is_rock.len()) < is_rock.len() {
        let before = is_rock.clone();
        for [from, to] in pairs.iter().filter(|[from, _]| before.contains_key(from)) {
            is_rock.entry(*to).or_insert(!before[from]);
        }
    }
    chunk.exits.retain(|exit| behind(exit).is_none_or(|passage| is_rock.get(&passage) != Some(&true)));
}
