//! The command line's grammar and help.

use std::path::{Path, PathBuf};

use clap::error::ErrorKind;
use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum};
use clap_complete::Shell;
use farscroll_chunker::{Cutting, Encoding, OpenPortals, Options, Pattern};
use farscroll_table::quoted;
use farscroll_viewer::Overlays;
use farscroll_world::{DVec2, Rect, UVec2, limits};

/// Makes a tabletop map of any size feel like one endless scene.
///
/// With no command, opens the window on the built-in labyrinth.
#[derive(Parser)]
#[command(version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Slice maps into a pack
    Chunk(Chunk),
    /// Start a game
    New(New),
    /// Start a game in an endless labyrinth
    Maze(Maze),
    /// Serve a game to players, with no window
    Host(Host),
    /// Play in a hosted game
    Join(Join),
    /// Run commands in a game as the GM, and save it
    Run(Run),
    /// Print the reference of the commands that `run` and the console take
    Commands,
    /// Say what a pack or a game holds
    Info(Info),
    /// Give the area in sight from each of some points
    Sight(Sight),
    /// Open a game, a pack or a map in the window
    View(View),
    /// Draw one frame to a PNG, with no display
    Render(Render),
    /// Write a map, or part of it, as a picture or for another tabletop
    Export(Export),
    /// Time the frames of a fixed flight over a pack
    Bench(Bench),
    /// Print a script that makes a shell complete these commands
    Completions {
        #[arg(ignore_case = true)]
        shell: Shell,
    },
}

pub fn completions(shell: Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "farscroll", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

#[derive(Args)]
pub struct Chunk {
    /// JPEG, PNG, WebP, Universal VTT or Foundry files, a Foundry module, a folder of any of those, or a recipe
    #[arg(required = true, value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    /// The pack to write; or a folder, ending in /, for a pack of each map
    #[arg(short, long, value_name = "PACK")]
    pub output: PathBuf,
    #[command(flatten)]
    import: Import,
    /// The side of a chunk, or with --by rooms of the largest [default: 10, and 20]
    #[arg(long, value_name = "SQUARES", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    size: Option<u32>,
    /// Where to cut [default: grid]
    #[arg(long, value_enum)]
    by: Option<By>,
    /// A tag for every chunk; repeat it for more
    #[arg(long = "tag", value_name = "TAG", value_parser = tag)]
    tags: Vec<String>,
    /// With --by file: the squares that exits are at, as in 5-6 or "top:3,8 left:3" [default: 3,8 for pictures]
    #[arg(long, value_name = "SQUARES")]
    exits: Option<Pattern>,
    /// With --by file: ink is darker than this percentage of the paper's brightness [default: 62]
    #[arg(long, value_name = "PERCENT", value_parser = threshold)]
    threshold: Option<f64>,
    /// JPEG quality of the tiles, from 1 to 100
    #[arg(long, default_value_t = Encoding::DEFAULT_QUALITY, value_parser = clap::value_parser!(u8).range(1..=100))]
    quality: u8,
    /// Keep every pixel exactly, in a larger pack
    #[arg(long, conflicts_with = "quality")]
    lossless: bool,
    /// [default: the scene's name, or the file's]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// Who made the map
    #[arg(long, value_name = "TEXT")]
    author: Option<String>,
    /// The terms on which it may be used, as in "CC BY 4.0"
    #[arg(long, alias = "license", value_name = "TEXT")]
    licence: Option<String>,
    /// Leave out notes and all that is hidden, and turn secret doors into walls
    #[arg(long)]
    player_safe: bool,
    /// Also write these choices to a RON file, which can be given as INPUT to cut the map again
    #[arg(long, value_name = "RON")]
    pub save_recipe: Option<PathBuf>,
    /// Print what `info --json` would; for a folder, a list of that as `packs`, and `failures`
    #[arg(long)]
    pub json: bool,
}

/// How to read a map that is not yet a pack.
#[derive(Args)]
pub struct Import {
    /// Pixels to a square [default: from the file, or its name, or the lines drawn on it]
    #[arg(long, value_name = "PX", value_parser = pitch)]
    grid: Option<f64>,
    /// Where two grid lines cross, in pixels from the picture's top-left corner
    #[arg(long, value_name = "X,Y", value_parser = point, allow_hyphen_values = true)]
    grid_offset: Option<DVec2>,
    /// What Universal VTT portals that are not closed become
    #[arg(long, value_enum, value_name = "KIND", default_value_t = Portals::Windows)]
    open_portals: Portals,
    /// The picture for a Universal VTT file or a Foundry scene, in place of its own; `none` for plain ground
    #[arg(long, value_name = "FILE")]
    image: Option<PathBuf>,
    /// Which of several Foundry scenes, by its name or its id
    #[arg(long, value_name = "NAME")]
    scene: Option<String>,
    /// Take every scene
    #[arg(long, conflicts_with = "scene")]
    all: bool,
    /// Move the walls, lights and all else on the art, in squares
    #[arg(long, value_name = "X,Y", value_parser = nudge, allow_hyphen_values = true)]
    nudge: Option<DVec2>,
}

#[derive(Clone, Copy, ValueEnum)]
enum By {
    /// On grid lines, every --size squares
    Grid,
    /// Along the walls
    Rooms,
    /// Nowhere: each input is one chunk, as geomorphs need
    File,
}

#[derive(Clone, Copy, ValueEnum)]
enum Portals {
    /// Windows, as Dungeondraft means them
    Windows,
    /// Open doors, as Arkenforge means them
    Doors,
}

#[derive(Args)]
pub struct New {
    /// A map for each; a raw map's pack is saved beside the game [default: an open grid]
    #[arg(value_name = "PACK")]
    pub packs: Vec<PathBuf>,
    /// The game to write
    #[arg(short, long, value_name = "GAME")]
    pub output: PathBuf,
    /// Print what `info --json` would
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Maze {
    /// Packs of geomorphs, or folders of tiles, whose packs are saved beside the game [default: built-in]
    #[arg(value_name = "PACK")]
    packs: Vec<String>,
    /// The game to write
    #[arg(short, long, value_name = "GAME")]
    pub output: PathBuf,
    /// The same seed gives the same labyrinth [default: a new one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The tiles to use, as in "(cave or crypt) and not water"
    #[arg(long, value_name = "QUERY", allow_hyphen_values = true)]
    tags: Option<String>,
    /// Forget ground that no token sees or is near, and bring it back different
    #[arg(long)]
    shifting: bool,
    /// How often a passage turns [default: 50]
    #[arg(long, value_name = "PERCENT", value_parser = clap::value_parser!(u8).range(..=100))]
    twisty: Option<u8>,
    /// How many loops there are [default: 50]
    #[arg(long, value_name = "PERCENT", value_parser = clap::value_parser!(u8).range(..=100))]
    connected: Option<u8>,
    /// Print what the command `maze show` gives
    #[arg(long)]
    pub json: bool,
}

impl Maze {
    /// The command that adds it.
    pub fn command(&self) -> String {
        let options = [
            self.seed.map(|seed| format!("--seed {seed}")),
            self.tags.as_ref().map(|query| format!("--tags {}", quoted(query))),
            self.shifting.then(|| "--shifting".to_owned()),
            self.twisty.map(|percent| format!("--twisty {percent}")),
            self.connected.map(|percent| format!("--connected {percent}")),
        ];
        let words: Vec<String> =
            self.packs.iter().map(|pack| quoted(pack)).chain(options.into_iter().flatten()).collect();
        format!("maze add Labyrinth {}", words.join(" "))
    }
}

#[derive(Args)]
pub struct Host {
    pub game: PathBuf,
    /// An address and a port, or either alone
    #[arg(long, value_name = "ADDR", default_value = farscroll_link::DEFAULT_LISTEN)]
    pub listen: String,
    /// Where a tunnel or a reverse proxy to this host can be reached; invites then use it
    #[arg(long, value_name = "URL")]
    pub public_url: Option<String>,
    /// Make every roll follow from a seed, for tests [default: truly random]
    #[arg(long, value_name = "N")]
    pub dice_seed: Option<u64>,
    /// Print the addresses and the invites as one JSON object
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Join {
    /// The link that the GM sent you
    #[arg(allow_hyphen_values = true)]
    pub invite: String,
}

#[derive(Args)]
pub struct Run {
    /// A game, or an invite to one that is hosted
    pub game: PathBuf,
    /// A file with a command on each line [default: standard input]
    pub script: Option<PathBuf>,
    /// Carry on after a command is refused
    #[arg(long)]
    pub keep_going: bool,
}

#[derive(Args)]
pub struct Sight {
    /// A game, a pack, or the folder that one was unzipped to
    pub file: PathBuf,
    /// A file with `x y` on each line
    #[arg(long, value_name = "FILE")]
    pub eyes: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Info {
    /// A game, a pack, the folder that one was unzipped to, or `built-in`
    pub file: PathBuf,
    /// Draw a contact sheet of the chunks, with their walls, doors and passages
    #[arg(long, value_name = "PNG")]
    pub sheet: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}

/// Where the camera is, and what is drawn over the art.
#[derive(Args)]
pub struct Framing {
    /// The point in the middle, in squares [default: the map's middle]
    #[arg(long, alias = "center", value_name = "X,Y", value_parser = point, allow_hyphen_values = true)]
    centre: Option<DVec2>,
    /// Screen pixels to a square [default: fit the map]
    #[arg(long, value_name = "PX_PER_SQUARE", value_parser = zoom)]
    zoom: Option<f64>,
    /// Overlays to draw, with commas between
    #[arg(long, value_enum, value_name = "OVERLAY", value_delimiter = ',')]
    show: Vec<Overlay>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Overlay {
    Grid,
    /// Walls, doors, windows and lights
    Walls,
    /// Outlines, exits, names and tags
    Chunks,
    Paths,
}

#[derive(Args)]
pub struct View {
    /// A game, a pack, its folder or URL, or a map to chunk into the cache first
    pub file: PathBuf,
    #[command(flatten)]
    pub framing: Framing,
    #[command(flatten)]
    pub import: Import,
}

#[derive(Args)]
pub struct Render {
    /// A game, an invite to one, or a pack or its folder or URL [default: the built-in labyrinth]
    pub file: Option<PathBuf>,
    /// The picture to write
    #[arg(short, long, value_name = "PNG")]
    pub output: PathBuf,
    /// In pixels
    #[arg(long, value_name = "WxH", default_value = "1920x1080", value_parser = size)]
    pub size: UVec2,
    #[command(flatten)]
    pub framing: Framing,
    /// Draw the art and nothing over it
    #[arg(long, conflicts_with_all = ["show", "eye", "player"])]
    pub art_only: bool,
    /// Draw what can be seen from this point
    #[arg(long, value_name = "X,Y", value_parser = point, allow_hyphen_values = true)]
    pub eye: Option<DVec2>,
    /// Draw a game as this player has it; `party` is all of them [default: the GM]
    #[arg(long = "as", value_name = "PLAYER", conflicts_with = "eye")]
    pub player: Option<String>,
}

#[derive(Args)]
pub struct Export {
    /// A game, for the map that its GM is on; or a pack, or its folder or URL
    pub file: PathBuf,
    /// A .uvtt file, a Foundry .json, a .png or a .jpg; or a folder, for one .uvtt a chunk or for --web
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    /// In squares [default: all of the map; if it has no end, the ground round its tokens]
    #[arg(long, value_name = "X,Y,W,H", value_parser = area, allow_hyphen_values = true)]
    pub area: Option<Rect>,
    /// Pixels to a square [default: those of the art]
    #[arg(long, value_name = "PX", value_parser = pitch)]
    pub grid: Option<f64>,
    /// Leave out notes, and turn secret doors into walls
    #[arg(long)]
    pub player_safe: bool,
    /// Write a folder with a web page and a player-safe pack, for any static web server
    #[arg(long, conflicts_with_all = ["area", "grid", "lossless"])]
    pub web: bool,
    /// Give a scene PNG art, and not JPEG
    #[arg(long)]
    pub lossless: bool,
    /// Replace a file even if it is not an earlier export
    #[arg(long)]
    pub replace: bool,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Bench {
    /// A pack, the folder that it was unzipped to, or a game for its map or its labyrinth
    pub file: PathBuf,
    /// What is drawn
    #[arg(long, value_enum, default_value_t = BenchScene::Art)]
    pub scene: BenchScene,
    /// How many frames to draw, at 60 a second
    #[arg(long, value_name = "N", default_value_t = 900, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    pub frames: u32,
    /// In pixels; the same ground is shown at any size
    #[arg(long, value_name = "WxH", default_value = "1920x1080", value_parser = size, conflicts_with = "window")]
    pub size: UVec2,
    /// Fly in the real window
    #[arg(long)]
    pub window: bool,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum BenchScene {
    /// The art alone
    Art,
    /// With a walking token's sight, 12 lights, fog, 30 tokens and a path
    Lit,
    /// That sight and those lights, over a fight of 30 tokens that stays on the screen
    Fight,
    /// The same fight, with a path of 100 dots shown for each
    Paths,
}

impl Import {
    pub fn options(&self) -> Options {
        let open_portals = match self.open_portals {
            Portals::Windows => OpenPortals::Windows,
            Portals::Doors => OpenPortals::OpenDoors,
        };
        Options {
            grid: self.grid,
            grid_offset: self.grid_offset,
            open_portals,
            image: self.image.clone(),
            scene: self.scene.clone(),
            all_scenes: self.all,
            nudge: self.nudge,
            ..Options::default()
        }
    }
}

impl Cli {
    /// A file alone, as a desktop's Open With gives it, means `view`.
    pub fn from_args() -> Self {
        let mut args: Vec<_> = std::env::args_os().collect();
        let is_unknown =
            Self::try_parse_from(&args).is_err_and(|error| error.kind() == ErrorKind::InvalidSubcommand);
        if is_unknown
            && args.get(1).is_some_and(|word| {
                Path::new(word).exists() || farscroll_link::is_url(&word.to_string_lossy())
            })
        {
            args.insert(1, "view".into());
        }
        let cli = Self::parse_from(args);
        if let Some(Command::Chunk(Chunk { by: Some(By::File), size: Some(_), .. })) = cli.command {
            clap::Error::raw(ErrorKind::ArgumentConflict, "--size has no meaning with --by file\n").exit();
        }
        if matches!(&cli.command, Some(Command::Chunk(chunk @ Chunk { by: None | Some(By::Grid | By::Rooms), .. })) if chunk.exits.is_some() || chunk.threshold.is_some())
        {
            clap::Error::raw(ErrorKind::ArgumentConflict, "--exits and --threshold need --by file\n").exit();
        }
        cli
    }
}

impl Chunk {
    pub fn options(&self) -> Options {
        Options {
            is_cutting_chosen: self.by.is_some(),
            cutting: match self.by.unwrap_or(By::Grid) {
                By::Grid => self.size.map_or_else(Cutting::default, Cutting::Grid),
                By::Rooms => self.size.map_or(Cutting::ROOMS, Cutting::Rooms),
                By::File => Cutting::File,
            },
            tags: self.tags.clone(),
            exits: self.exits.clone(),
            threshold: self.threshold,
            title: self.title.clone(),
            author: self.author.clone(),
            licence: self.licence.clone(),
            player_safe: self.player_safe,
            encoding: if self.lossless { Encoding::Lossless } else { Encoding::Lossy(self.quality) },
            ..self.import.options()
        }
    }
}

impl Framing {
    pub fn framing(&self) -> farscroll_viewer::Framing {
        let shows = |overlay: Overlay| self.show.contains(&overlay);
        let overlays = Overlays {
            grid: shows(Overlay::Grid),
            walls: shows(Overlay::Walls),
            chunks: shows(Overlay::Chunks),
            paths: shows(Overlay::Paths),
        };
        farscroll_viewer::Framing { centre: self.centre, zoom: self.zoom, overlays }
    }
}

fn number(text: &str, range: std::ops::RangeInclusive<f64>) -> Result<f64, String> {
    let value = text.trim().parse().ok().filter(|value| range.contains(value));
    let [low, high] = [range.start(), range.end()]
        .map(|end| if end.abs() < 1e6 { format!("{end}") } else { format!("{end:e}") });
    value.ok_or_else(|| format!("expected a number from {low} to {high}"))
}

fn pitch(text: &str) -> Result<f64, String> {
    number(text, limits::PX_PER_SQUARE)
}

fn threshold(text: &str) -> Result<f64, String> {
    number(text.trim_end_matches('%'), 1.0..=99.0)
}

fn zoom(text: &str) -> Result<f64, String> {
    number(text, 0.000_001..=100_000.0)
}

fn point(text: &str) -> Result<DVec2, String> {
    let (x, y) = text.split_once(',').ok_or("expected two numbers with a comma between, such as 3.5,-4")?;
    let range = -limits::COORDINATE..=limits::COORDINATE;
    Ok(DVec2::new(number(x, range.clone())?, number(y, range)?))
}

fn nudge(text: &str) -> Result<DVec2, String> {
    point(text)?
        .to_array()
        .iter()
        .all(|squares| squares.abs() <= 1000.0)
        .then(|| point(text))
        .ok_or("expected at most 1000 squares")?
}

fn area(text: &str) -> Result<Rect, String> {
    let most = limits::COORDINATE / 4.0;
    let [x, y, width, height] = text.split(',').collect::<Vec<_>>()[..] else {
        return Err("expected four numbers with commas between, such as -10,0,30,20".to_owned());
    };
    let size = DVec2::new(number(width, 0.01..=1e9)?, number(height, 0.01..=1e9)?);
    Ok(Rect::new(DVec2::new(number(x, -most..=most)?, number(y, -most..=most)?), size))
}

fn size(text: &str) -> Result<UVec2, String> {
    let side = |text: &str| text.trim().parse().ok().filter(|&px: &u32| px > 0);
    let sides = text
        .split_once(['x', 'X', '×'])
        .and_then(|(width, height)| Some(UVec2::new(side(width)?, side(height)?)));
    sides.ok_or_else(|| "expected a width and a height, such as 1920x1080".to_owned())
}

fn tag(text: &str) -> Result<String, String> {
    let tag = text.trim();
    if tag.is_empty() { Err("a tag cannot be empty".to_owned()) } else { Ok(tag.to_owned()) }
}
