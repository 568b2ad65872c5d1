//! What the app has to draw.

use super::App;
use crate::Overlays;
use crate::play::Play;
use crate::scene::Hand;
use crate::stage::{Frame, Shot};

impl App {
    pub(crate) fn shot(&self) -> Option<Shot> {
        let walls = self.overlays().walls || self.play.as_ref().is_some_and(Play::shows_walls);
        Some(
            self.showing
                .as_ref()?
                .shot(&self.ui, Overlays { walls, ..self.overlays() })
                .coarsened(self.pace.coarseness()),
        )
    }

    /// Streams for the present view, and says what to draw under the panels.
    pub fn frame(&mut self) -> Frame {
        self.frame_from(self.shot())
    }

    pub(crate) fn frame_from(&mut self, shot: Option<Shot>) -> Frame {
        let (live, hand) = self.play.as_mut().map(Play::parts).unzip();
        let drawn = self
            .showing
            .as_mut()
            .zip(shot)
            .map(|(showing, shot)| showing.frame(live, &shot, &hand.unwrap_or_else(Hand::default)));
        let mut frame = drawn
            .transpose()
            .unwrap_or_else(|refusal| {
                self.notify(refusal.message, true);
                None
            })
            .unwrap_or_default();
        frame.picture.size =
            shot.filter(|_| self.pace.coarseness() > 1).map_or(self.screen, |shot| shot.camera.screen);
        frame.picture.enlarged_to = (frame.picture.size != self.screen).then_some(self.screen);
        frame.blurry |= frame.picture.enlarged_to.is_some();
        if let Some((workshop, shot)) = self.workshop.as_ref().filter(|workshop| workshop.is_shown).zip(shot)
        {
            frame.hides_overlays |= !workshop.draw(&shot.camera, shot.display_scale, &mut frame.picture);
        }
        if let Some((play, shot)) = self.play.as_ref().zip(shot) {
            frame.hides_overlays |= !play.draw_tab(&shot, &mut frame.picture);
        }
        frame.blurry |= self.play.as_mut().is_some_and(|play| std::mem::take(&mut play.live.lacks_pictures));
        self.pending = frame.pending;
        for damage in frame.damage.drain(..) {
            tracing::warn!("{damage}");
            // One cause may spoil every tile.
            let cause = damage.fault.to_string();
            if !self.notices.iter().any(|notice| notice.text.ends_with(&cause)) {
                self.notify(damage.to_string(), true);
            }
        }
        if std::mem::replace(&mut self.hides_overlays, frame.hides_overlays) != frame.hides_overlays
            || frame.more
        {
            self.ui.request_repaint();
        }
        frame
    }
}
