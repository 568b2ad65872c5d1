//! Small pictures of chunks, which a thread makes as they are wanted.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};

use egui::{ColorImage, TextureHandle, TextureOptions};
use farscroll_world::{ChunkId, Pack};
use image::RgbaImage;
use rustc_hash::FxHashMap;

const MOST_KEPT: usize = 600;

/// A pack's address, a chunk of it, and the picture's longer side.
type Key = (usize, ChunkId, u32);

pub(super) struct Thumbnail {
    pub(super) picture: Arc<RgbaImage>,
    pub(super) texture: TextureHandle,
}

pub(super) struct Thumbnails {
    wanted: Sender<(Key, Arc<Pack>)>,
    made: Receiver<(Key, RgbaImage)>,
    /// Each holds its pack, so that no other gets that address.
    kept: FxHashMap<Key, (Arc<Pack>, Option<Thumbnail>)>,
    ui: egui::Context,
}

impl Thumbnails {
    /// The thread ends when this is dropped. A chunk that cannot be read gets no picture; the map reports it.
    pub(super) fn new(ui: &egui::Context) -> Self {
        let ((wanted, asked), (tell, made), waker) =
            (mpsc::channel::<(Key, Arc<Pack>)>(), mpsc::channel(), ui.clone());
        let make = move || {
            let mut queue = Vec::new();
            // The newest are those on the screen.
            while let Some((key, pack)) =
                (queue.extend(asked.try_iter()), queue.pop()).1.or_else(|| asked.recv().ok())
            {
                if let Ok(picture) = pack.chunk(key.1).and_then(|chunk| pack.thumbnail(&chunk, key.2)) {
                    tell.send((key, picture)).ok()?;
                    waker.request_repaint();
                }
            }
            Some(())
        };
        // A page has no threads, and no packs to take chunks from.
        (!crate::IS_PAGE).then(|| std::thread::spawn(make));
        Self { wanted, made, kept: FxHashMap::default(), ui: ui.clone() }
    }

    /// `None` until it has been made.
    pub(super) fn get(&mut self, pack: &Arc<Pack>, chunk: ChunkId, side: u32) -> Option<&Thumbnail> {
        if self.kept.len() > MOST_KEPT {
            self.kept.clear();
        }
        for (key, picture) in self.made.try_iter() {
            if let Some((_, slot)) = self.kept.get_mut(&key) {
                let image = ColorImage::from_rgba_premultiplied(
                    [picture.width(), picture.height()].map(|side| side as usize),
                    &picture,
                );
                *slot = Some(Thumbnail {
                    texture: self.ui.load_texture("chunk", image, TextureOptions::LINEAR),
                    picture: picture.into(),
                });
            }
        }
        let key = (Arc::as_ptr(pack).addr(), chunk, side);
        let ask = || {
            // The thread outlives this.
            _ = self.wanted.send((key, Arc::clone(pack)));
            (Arc::clone(pack), None)
        };
        self.kept.entry(key).or_insert_with(ask).1.as_ref()
    }
}
