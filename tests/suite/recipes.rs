//! Recipes, and folders of maps.

use std::fs;

use farscroll_world::Pack;
use serde_json::json;

use crate::party::rooms;
use crate::support::*;

#[test]
fn a_recipe_cuts_a_revised_map_again_from_anywhere() {
    let desk = Desk::new();
    fs::create_dir(desk.path("maps")).unwrap();
    desk.write("maps/inn.uvtt", rooms().to_string());
    json_from(
        &desk,
        "chunk maps/inn.uvtt -o a.fspack --by rooms --author Studio --tag inn --save-recipe maps/inn.ron --json",
    );
    json_from(&desk, "chunk maps/inn.ron -o b.fspack --json");
    assert!(fs::read(desk.path("a.fspack")).unwrap() == fs::read(desk.path("b.fspack")).unwrap());

    assert!(
        failure_of(&desk, "chunk maps/inn.uvtt -o b.fspack --save-recipe maps/inn.ron")
            .contains("left alone")
    );
    assert_eq!(
        json_from(&desk, "chunk maps/inn.ron -o b.fspack --by grid --json")["tags"],
        json!(["door", "inn"])
    );

    let recipe = fs::read_to_string(desk.path("maps/inn.ron")).unwrap();
    let edits = "edits: [Name((5, 5), \"Café\"), Merge([(15, 5), (25, 5)]), Name((90, 5), \"Gone\")]";
    desk.write(
        "maps/inn.ron",
        format!("\u{feff}{}", recipe.replace("edits: []", edits).replace('\n', "\r\n")),
    );
    let mut revised = rooms();
    revised["lights"] = json!([{ "position": point(3.0, 3.0), "range": 4 }]);
    desk.write("maps/inn.uvtt", revised.to_string());
    let output = desk.farscroll("chunk maps/inn.ron -o b.fspack --title Inn").output().unwrap();
    assert!(stderr(&output).contains("edit 3 of the recipe"), "{}", stderr(&output));
    let pack = Pack::open(&desk.path("b.fspack")).unwrap();
    assert_eq!(
        (pack.manifest().chunks, &*pack.manifest().title, pack.manifest().author.as_deref()),
        (2, "Inn", Some("Studio"))
    );
    assert_eq!(chunk_named(&pack, "Café").lights.len(), 1);

    desk.write("maps/inn.ron", "(map: \"inn.uvtt\", colour: 3)");
    assert!(failure_of(&desk, "chunk maps/inn.ron -o b.fspack").contains("inn.ron"));
    assert!(
        failure_of(&desk, "chunk maps/inn.uvtt -o b.fspack --save-recipe maps/inn.uvtt")
            .contains("left alone")
    );
}

#[test]
fn one_bad_file_in_a_folder_is_named_and_does_not_stop_the_rest() {
    let desk = Desk::new();
    fs::create_dir_all(desk.path("maps/more")).unwrap();
    desk.write("maps/inn.uvtt", rooms().to_string());
    desk.write("maps/inn.recipe.ron", "(map: \"inn.uvtt\", by: Rooms(20), title: \"The Inn\")");
    desk.save("maps/more/inn 4x3.png", &painting(200, 150));
    let jpeg = encoded(&painting(900, 1500), image::ImageFormat::Jpeg);
    desk.write("maps/broken 9x15.jpg", &jpeg[..jpeg.len() * 2 / 3]);
    desk.write("maps/readme.txt", "Enjoy.");

    assert!(failure_of(&desk, "chunk maps -o packs/").contains("broken 9x15.jpg: it is cut off"));
    assert_eq!(fs::read_dir(desk.path("packs")).unwrap().count(), 2);
    assert_eq!(json_from(&desk, "info packs/inn.fspack --json")["title"], "The Inn");
    assert!(failure_of(&desk, "chunk maps -o all.fspack").contains("broken 9x15.jpg: it is cut off"));
    let info = json_from(&desk, "info all.fspack --json");
    assert_eq!((&info["chunks"], &info["doors"]), (&json!(4), &json!(1)));
    assert!(
        stderr(&desk.farscroll("render all.fspack -o all.png --size 200x100").output().unwrap()).is_empty()
    );
}
