//! The files of the page that runs Farscroll in a browser. A host serves them, and an export writes them.

use std::sync::OnceLock;

pub const NO_PAGE: &str = "this Farscroll was built without its web part. To add it, run `scripts/build-web` in its \
                           source folder, and build it with `--features web`; `scripts/run` does both";

const DOCUMENT: &str = include_str!("page.html");

static EMBEDDED: OnceLock<Page> = OnceLock::new();

pub struct Page {
    pub script: &'static [u8],
    /// The WebAssembly, packed.
    pub module: &'static [u8],
    version: OnceLock<String>,
}

fn escaped(text: &str) -> String {
    text.chars()
        .map(
            |letter| {
                if "<>&\"'{".contains(letter) { format!("&#{};", u32::from(letter)) } else { letter.into() }
            },
        )
        .collect()
}

impl Page {
    /// For the start of a program that has them. The binary holds them, so that no library is built again when they change.
    pub fn embed(script: &'static [u8], module: &'static [u8]) {
        EMBEDDED.get_or_init(|| Self { script, module, version: OnceLock::new() });
    }

    pub fn embedded() -> Option<&'static Self> {
        EMBEDDED.get()
    }

    /// It goes in the files' URLs, so that they can be cached for good.
    pub fn version(&self) -> &str {
        self.version.get_or_init(|| {
            format!("{:08x}{:08x}", crc32fast::hash(self.script), crc32fast::hash(self.module))
        })
    }

    /// The HTML, given the URLs of the script and the module. With the URL of a `pack` it shows that, and otherwise
    /// it joins the game that its own address invites to.
    pub fn document(&self, title: &str, [script, module]: [&str; 2], pack: &str) -> String {
        let length = self.module.len().to_string();
        let fields = [
            ("{title}", title),
            ("{script}", script),
            ("{module}", module),
            ("{length}", &length),
            ("{pack}", pack),
        ];
        fields.iter().fold(DOCUMENT.to_owned(), |text, (name, value)| text.replace(name, &escaped(value)))
    }

    /// Whether some HTML is a page of this kind.
    pub fn has_made(document: &str) -> bool {
        document.contains(r#"<meta name="generator" content="Farscroll">"#)
    }
}
