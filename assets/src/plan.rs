//! The plan, and the walls, doors and lights that follow from it.

use glam::{DVec2, IVec2, dvec2, ivec2};

pub const TITLE: &str = "The Old Cistern";
pub(crate) const ROCK: u8 = b'#';

pub struct Plan {
    rows: Vec<&'static [u8]>,
}

impl Default for Plan {
    fn default() -> Self {
        Self { rows: include_str!("cistern.txt").lines().map(str::as_bytes).collect() }
    }
}

impl Plan {
    /// In squares.
    pub fn size(&self) -> IVec2 {
        ivec2(self.rows[0].len() as i32, self.rows.len() as i32)
    }

    /// Past its edges the plan goes on as it ends.
    pub(crate) fn at(&self, square: IVec2) -> u8 {
        let square = square.clamp(IVec2::ZERO, self.size() - 1);
        self.rows[square.y as usize][square.x as usize]
    }

    fn squares(&self) -> impl Iterator<Item = IVec2> {
        let size = self.size();
        (0..size.y).flat_map(move |y| (0..size.x).map(move |x| ivec2(x, y)))
    }

    /// Each side of a square that parts rock from floor.
    pub fn walls(&self) -> impl Iterator<Item = [DVec2; 2]> {
        let sides = self.squares().flat_map(|square| [(square, IVec2::X), (square, IVec2::Y)]);
        sides
            .filter(|&(square, step)| (self.at(square) == ROCK) != (self.at(square + step) == ROCK))
            .map(|(square, step)| [(square + step).as_dvec2(), (square + 1).as_dvec2()])
    }

    /// Which way the door in a square runs.
    pub(crate) fn door_direction(&self, square: IVec2) -> DVec2 {
        if self.at(square + IVec2::X) == ROCK { DVec2::X } else { DVec2::Y }
    }

    pub fn doors(&self) -> impl Iterator<Item = [DVec2; 2]> {
        let doors = self.squares().filter(|&square| self.at(square) == b'+');
        doors.map(|square| [-0.5, 0.5].map(|end| centre(square) + self.door_direction(square) * end))
    }

    pub fn lights(&self) -> impl Iterator<Item = DVec2> {
        self.squares().filter(|&square| self.at(square) == b'*').map(centre)
    }
}

fn centre(square: IVec2) -> DVec2 {
    square.as_dvec2() + dvec2(0.5, 0.5)
}
