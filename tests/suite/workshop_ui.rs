//! Cutting and exporting in the real app.

use egui::{Key, Modifiers, PointerButton};
use farscroll_viewer::Framing;
use farscroll_world::{Pack, dvec2};

use crate::party::*;
use crate::seat::Seat;
use crate::support::*;

fn wait_for(seat: &mut Seat, text: &str) {
    eventually(text, || {
        seat.ui.run_steps(2);
        seat.shows(text).then_some(())
    });
    seat.ui.run_steps(60);
}

fn click_at(seat: &mut Seat, x: f64, y: f64) {
    [true, false].into_iter().for_each(|pressed| seat.button(PointerButton::Primary, (x, y), pressed));
    seat.ui.run_steps(2);
}

#[test]
fn a_creator_changes_the_cuts_and_saves_a_pack_that_its_recipe_makes_again() {
    let desk = Desk::new();
    desk.write("Inn.uvtt", rooms().to_string());
    let mut seat = Seat::open(desk, "Inn.uvtt", Framing::default());
    wait_for(&mut seat, "3 chunks");
    click_at(&mut seat, 15.0, 5.0);
    seat.hold(Modifiers::SHIFT);
    click_at(&mut seat, 25.0, 5.0);
    seat.hold(Modifiers::NONE);
    seat.click("Merge these 2");
    seat.fill("Name", "Taproom");
    seat.fill("Tags", "Noisy, door");
    seat.click("Split");
    seat.drag(&[(4.1, 2.0), (4.1, 5.0)]);
    assert!(seat.shows("right across a chunk, from") && seat.shows("2 chunks"));
    seat.drag(&[(4.1, 0.2), (3.9, 9.8)]);
    assert!(seat.shows("3 chunks"));
    seat.click("Paint");
    click_at(&mut seat, 7.0, 5.0);
    assert!(seat.shows("2 chunks"));
    seat.click("Undo");
    seat.fill("Author", "Studio");

    // Nothing is lost if the window closes now.
    let mut seat = Seat::open(seat.desk, "Inn.uvtt", Framing::default());
    wait_for(&mut seat, "3 chunks");
    seat.click("Save pack…");
    seat.key(Key::Enter);
    wait_for(&mut seat, "Saved");
    let pack = Pack::open(&seat.desk.path("Inn.fspack")).unwrap();
    let taproom = chunk_named(&pack, "Taproom");
    assert_eq!(
        (taproom.outline.bounds().size(), taproom.tags),
        (dvec2(20.0, 10.0), vec!["door".to_owned(), "noisy".to_owned()])
    );
    json_from(&seat.desk, "chunk Inn.recipe.ron -o again.fspack --json");
    assert_eq!(Pack::open(&seat.desk.path("again.fspack")).unwrap().fingerprint(), pack.fingerprint());
    let mut seat = Seat::open(seat.desk, "Inn.fspack", Framing::default());
    wait_for(&mut seat, "by Studio");
}

#[test]
fn a_grid_is_aligned_by_dragging() {
    let desk = Desk::new();
    desk.save("field.png", &painting(1000, 800));
    let mut seat = Seat::open(desk, "field.png", Framing::default());
    wait_for(&mut seat, "1 chunk");
    seat.click("Align");
    seat.drag(&[(1.2, 3.1), (2.7, 4.6)]);
    seat.hold(Modifiers::SHIFT);
    seat.drag(&[(9.2, 3.1), (9.36, 3.1)]);
    seat.hold(Modifiers::NONE);
    seat.click("Use this grid");
    wait_for(&mut seat, "6 chunks");
    seat.click("Save pack…");
    seat.key(Key::Enter);
    wait_for(&mut seat, "Saved");
    let art = *Pack::open(&seat.desk.path("field.fspack")).unwrap().map().art(farscroll_world::ArtId(0));
    assert!(
        (art.px_per_square.x - 51.0).abs() < 0.01
            && ((1.0 - art.origin) * 51.0).distance(dvec2(18.0, 4.0)) < 0.1,
        "{art:?}"
    );
}

#[test]
fn a_modules_scene_is_chosen_and_a_game_is_exported() {
    let desk = Desk::new();
    crate::foundry::module(&desk);
    let yard = r#"{"_id": "yard", "name": "Yard", "grid": 50, "width": 1000, "height": 100}"#;
    desk.write("keep/packs/maps.db", format!("{}\n{yard}", crate::foundry::keep()));
    let mut seat = Seat::open(desk, "keep", Framing::default());
    wait_for(&mut seat, "2 scenes");
    seat.click("Yard");
    wait_for(&mut seat, "no picture");
    seat.click("Do without");
    wait_for(&mut seat, "2 chunks");

    let mut seat = Seat::new();
    seat.ui.run_steps(4);
    seat.click("Export…");
    seat.click("Foundry");
    seat.key(Key::Enter);
    wait_for(&mut seat, "Not carried over: tokens: 2");
    assert_eq!(json_from(&seat.desk, "chunk game-export.json -o back.fspack --json")["wall_length"], 18.0);
    seat.click("Export…");
    seat.fill("Write it to", &seat.desk.path("Rooms").to_string_lossy());
    assert!(seat.shows("exists. Press Export again"));
}
