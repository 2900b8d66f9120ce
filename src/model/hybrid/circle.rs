//! A stored neighbour list.

use crate::ids::ReaderId;
use crate::math;

/// How many neighbours vote.
pub const NEIGHBOURS: usize = 200;
/// A list is made this long, so that it can lose members without being made again.
const WITH_SLACK: usize = 224;

/// Exactly the readers whose similarity exceeds `floor`. So one reader's old and new similarities
/// say which lists they enter and leave, and no other list needs a write.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Circle {
    /// 0 if the list is complete.
    pub floor: f32,
    /// In the order of their ids.
    pub members: Vec<ReaderId>,
}

impl Circle {
    /// The list for a row of similarities, which goes by reader id and has 0 for the reader's own.
    pub fn of(row: &[f32]) -> Self {
        let members: Vec<_> = math::highest(row, WITH_SLACK).into_iter().map(ReaderId).collect();
        let least = members.iter().map(|member| row[member.0 as usize]).fold(f32::MAX, f32::min);
        Self { floor: if members.len() < WITH_SLACK { 0.0 } else { least.next_down() }, members }
    }

    pub fn above(floor: f32, row: &[f32]) -> Self {
        let above = (0..).zip(row).filter(|pair| *pair.1 > floor);
        Self { floor, members: above.map(|pair| ReaderId(pair.0)).collect() }
    }

    /// Whether it is sure to hold the reader's nearest [`NEIGHBOURS`].
    pub fn suffices(&self) -> bool {
        self.floor == 0.0 || self.members.len() >= NEIGHBOURS
    }
}
