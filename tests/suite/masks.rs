//! Masks, against their definitions worked out a square at a time.

use farscroll_world::{Area, IVec2, Stencil, ivec2};
use serde_json::json;

use crate::party::*;
use crate::support::*;

fn mask(party: &mut Party, name: &str) -> Stencil {
    let (id, _) = party.table.game().find(name).unwrap();
    (*party.table.stencil(id).unwrap()).clone()
}

#[test]
fn the_algebra_is_as_it_is_defined() {
    let (mut party, mut dice) = (Party::new(), fastrand::Rng::with_seed(1));
    for seed in 0..12 {
        for name in ["@a", "@b"] {
            let [width, height, x, y] = [1..80, 1..80, -20..20, -20..20].map(|range| dice.i32(range));
            party.ok(&format!("mask noise {width}x{height} --at {x},{y} --seed {seed} --scale 1.5 => {name}\nmask move {name} {x},0"));
        }
        let ([a, b], radius) = (["@a", "@b"].map(|name| mask(&mut party, name)), dice.i32(0..6));
        let [x, y] = [&a, &b].map(|mask| move |at: IVec2| f64::from(mask.get(at)) / 1e4);
        let near = |at: IVec2| Area::of(at).grown(radius).squares().map(x);
        let own = |at: IVec2, value: f64| if a.area().contains(at) { value } else { 0.0 };
        let laws: [(String, &dyn Fn(IVec2) -> f64); 7] = [
            ("union @a @b".into(), &|at| (x(at) + y(at)).min(1.0)),
            ("intersect @a @b".into(), &|at| x(at) * y(at)),
            ("difference @a @b".into(), &|at| (x(at) - y(at)).max(0.0)),
            ("invert @a".into(), &|at| own(at, 1.0 - x(at))),
            (format!("threshold @a {}", x(a.area().min)), &|at| own(at, f64::from(x(at) >= x(a.area().min)))),
            (format!("grow @a {radius}"), &|at| near(at).fold(0.0, f64::max)),
            (format!("shrink @a {radius}"), &|at| near(at).fold(1.0, f64::min)),
        ];
        for (line, law) in laws {
            party.ok(&format!("mask {line} => @c"));
            let made = mask(&mut party, "@c");
            for at in a.area().union(b.area()).grown(7).squares() {
                assert!(
                    (f64::from(made.get(at)) - law(at) * 1e4).abs() < 0.501,
                    "{line} at {at}, seed {seed}"
                );
            }
        }
        party.ok("mask invert @a\nmask invert @a");
        party = Party::reopen(party.leave());
        assert_eq!(mask(&mut party, "@a"), a);
    }
}

#[test]
fn masks_are_made_from_shapes_rooms_sight_terrain_and_art() {
    let mut party = Party::new();
    party.ok("group open => $rooms\ncell rect $rooms water 1,1 3,2\ncell paint $rooms chest 25,5");
    for (line, count) in [
        ("rect 8x6 --at -4,4", 48),
        ("rect 8x6 --value 0.4", 0),
        ("ellipse 5x5", 21),
        ("polygon 0,0 4.1,0 0,4.1", 10),
        // A door stops the wand, and a gap does not.
        ("wand $rooms 5,5", 100),
        ("wand $rooms 15,5", 200),
        ("sight $rooms 5.5,5.5", 100),
        ("sight $rooms 5.5,5.5 --range 1.2", 5),
        ("terrain $rooms water chest", 7),
        ("terrain $rooms.edits empty", 293),
    ] {
        assert_eq!(party.ok(&format!("mask {line} => @m\nmask count @m")), count, "{line}");
    }
    party.refused("mask rect 1000000000x1000000000 => @m", "");
    party.refused("mask grow @m 8000", "limit");

    // A picture with no walls gets them from its brightness.
    let plan = image::RgbImage::from_fn(192, 128, |x, y| {
        [if (32..112).contains(&x) && (48..96).contains(&y) { 250 } else { 9 }; 3].into()
    });
    let desk = Desk::new();
    desk.chunk(&desk.save("plan.png", &plan), &lossless(16.0));
    party.ok(&format!("group import {} => $plan", desk.path("out.fspack").display()));
    assert_eq!(party.ok("mask brightness $plan => @floor\nmask walls @floor $plan"), json!({"walls": 4}));
    party.ok("mask sight $plan 3,4 => @seen");
    let seen = mask(&mut party, "@seen");
    let room = Area::new(ivec2(2, 3), ivec2(5, 3));
    assert!(room.grown(9).squares().all(|at| seen.has(at) == room.contains(at)));
}

#[test]
fn a_mask_fills_changes_deletes_generates_and_reveals() {
    let mut party = Party::new();
    party.ok(CAVE);
    let terrain = |party: &mut Party, layer: &str, at: &str| {
        party.ok(&format!("cell show {layer} {at}"))["terrain"].clone()
    };
    party.ok("mask rect 4x1 --at 1,3 => @bar\nmask change @bar $cave.ground rock masonry");
    assert_eq!(
        ["0,3", "1,3", "4,3"].map(|at| terrain(&mut party, "$cave", at)),
        ["rock", "masonry", "earth"]
    );
    party.ok("mask fill @bar $cave.pool sand\nmask move @bar 2,0\nmask delete @bar $cave.pool");
    assert_eq!(["2,3", "3,3"].map(|at| terrain(&mut party, "$cave", at)), ["sand", "earth"]);

    party.ok("mask set @bar 3,3 0.5\nmask set @bar 4,3 0.4999\nmask set @bar 5,3 0.1");
    party.refused("weights new 0.2:tiles 0.9:rock => %w", "highest first");
    party.refused("weights new 0.2:tiles+rock => %w", "one terrain");
    party.ok("weights new 0.5:moss 0.2:tiles => %w\nlayer generate @bar %w => $cave.new");
    let made = ["3,3", "4,3", "5,3", "6,3"].map(|at| terrain(&mut party, "$cave.new", at));
    assert_eq!(json!(made), json!(["moss", "tiles", null, "moss"]));

    party.ok("fog share off\nmask ellipse 5x5 --at 22,2 => @spot\nmask reveal @spot --for Alice");
    assert!(
        party.remembers("Alice", "24.5,2.5")
            && !party.remembers("Alice", "22.5,2.5")
            && !party.remembers("Bob", "24.5,4.5")
    );
}

#[test]
fn walls_along_a_mask_enclose_just_its_squares_smooth_or_not() {
    for (seed, is_smooth) in (0..6).flat_map(|seed| [(seed, false), (seed, true)]) {
        let mask = Stencil::noise(Area::new(ivec2(-9, 3), ivec2(30, 20)), seed, 0.7 + f64::from(seed));
        let lines = mask.outline(is_smooth);
        for square in mask.area().grown(1).squares() {
            let at = square.as_dvec2() + 0.5001;
            let crossed = lines.iter().filter(|line| (line.from.y > at.y) != (line.to.y > at.y));
            let right = crossed.filter(|line| {
                line.from.lerp(line.to, (at.y - line.from.y) / (line.to.y - line.from.y)).x > at.x
            });
            assert_eq!(right.count() % 2 == 1, mask.has(square), "{square}, seed {seed}");
        }
    }
    let stairs =
        Stencil::from_fn(
            Area::new(IVec2::ZERO, ivec2(9, 9)),
            |at| if at.x >= at.y { Stencil::ONE } else { 0 },
        );
    assert_eq!([false, true].map(|is_smooth| stairs.outline(is_smooth).len()), [20, 5]);
}
