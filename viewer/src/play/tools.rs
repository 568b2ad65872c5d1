//! What a press on the map can mean.

use egui::Key;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Tool {
    Select,
    Token,
    Ruler,
    Ping,
    Circle,
    Cone,
    Line,
    Draw,
    Note,
    Prop,
    Sound,
    Wall,
    Door,
    Light,
    Terrain,
    Tile,
    Portal,
    Reveal,
    Hide,
    Erase,
    /// Puts the selected tokens, or the party, where the pointer is. The list of maps starts it.
    Bring,
}

pub(super) struct Entry {
    pub(super) tool: Tool,
    pub(super) label: &'static str,
    pub(super) key: Key,
    pub(super) command: &'static str,
    pub(super) help: &'static str,
}

const fn entry(
    tool: Tool,
    label: &'static str,
    key: Key,
    command: &'static str,
    help: &'static str,
) -> Entry {
    Entry { tool, label, key, command, help }
}

/// In groups, with a line between.
pub(super) const TOOLS: [&[Entry]; 4] = [
    &[
        entry(
            Tool::Select,
            "Select",
            Key::Q,
            "token move",
            "Drag a token to move it; Space adds a waypoint, and Shift ignores the grid. Drag on the ground to select several. Click a door to use it.",
        ),
        entry(Tool::Token, "Token", Key::T, "token add", "Click to add a token."),
        entry(Tool::Ruler, "Ruler", Key::R, "measure", "Drag to measure; Space adds a waypoint."),
        entry(
            Tool::Ping,
            "Ping",
            Key::P,
            "ping",
            "Click to flash a spot for everyone. With Shift, the GM pulls their views there too.",
        ),
    ],
    &[
        entry(Tool::Circle, "Circle", Key::O, "template circle", "Drag from the centre to the edge."),
        entry(Tool::Cone, "Cone", Key::K, "template cone", "Drag from the tip to the end."),
        entry(Tool::Line, "Line", Key::L, "template line", "Drag from end to end."),
        entry(Tool::Draw, "Draw", Key::B, "draw", "Drag to draw."),
        entry(Tool::Note, "Note", Key::N, "note add", "Click to pin a note."),
        entry(Tool::Prop, "Prop", Key::I, "prop add", "Click to lay a picture on the ground."),
        entry(Tool::Sound, "Sound", Key::U, "sound add", "Click to mark a sound. It is not played."),
    ],
    &[
        entry(Tool::Wall, "Wall", Key::X, "wall add", "Drag from corner to corner; Shift ignores the grid."),
        entry(Tool::Door, "Door", Key::Y, "door add", "Drag across a gap in a wall."),
        entry(
            Tool::Light,
            "Light",
            Key::J,
            "light add",
            "Click to add a light, or drag out its radius. Click one to change it.",
        ),
        entry(
            Tool::Terrain,
            "Terrain",
            Key::Num4,
            "terrain add",
            "Drag over squares to make them difficult. Each counts twice on a tracked path.",
        ),
        entry(
            Tool::Tile,
            "Tile",
            Key::Num2,
            "chunk show",
            "Click a labyrinth's tile to re-roll, turn or pin it. A chunk that you laid can also be dragged.",
        ),
        entry(
            Tool::Portal,
            "Portal",
            Key::Num3,
            "portal add",
            "Click one end, then the other. You may go to another map between.",
        ),
        entry(
            Tool::Erase,
            "Erase",
            Key::Z,
            "overlay remove",
            "Click an overlay, a portal, or a wall, door or light that was added.",
        ),
    ],
    &[
        entry(Tool::Reveal, "Reveal", Key::E, "fog reveal", "Drag over ground for the players to remember."),
        entry(Tool::Hide, "Hide", Key::H, "fog hide", "Drag over ground for the players to forget."),
    ],
];

impl Tool {
    /// Whether it needs the game's packs or this machine's files, and so is of no use to a GM who has joined.
    pub(super) fn is_for_the_host(self) -> bool {
        matches!(self, Self::Tile | Self::Prop)
    }

    pub(super) fn is_for_players(self) -> bool {
        use Tool::*;
        matches!(self, Select | Ruler | Ping | Circle | Cone | Line | Draw | Note | Erase)
    }
}

/// The settings of the tools.
pub(super) struct Brush {
    pub(super) wall: &'static str,
    pub(super) is_secret_door: bool,
    /// Without one, the person's own.
    pub(super) colour: Option<[u8; 3]>,
    /// The map and the square of a portal's first end.
    pub(super) portal: Option<(farscroll_table::MapId, glam::DVec2)>,
    /// Whom [`Tool::Bring`] brings.
    pub(super) travellers: Vec<farscroll_table::TokenId>,
}

impl Default for Brush {
    fn default() -> Self {
        Self { wall: "wall", is_secret_door: false, colour: None, portal: None, travellers: Vec::new() }
    }
}
