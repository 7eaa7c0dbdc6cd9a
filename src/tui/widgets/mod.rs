//! What the views are drawn and steered with. Colour never carries a meaning alone.

pub mod blind_spots;
pub mod canvas;
pub mod cursor;
pub mod labels;
pub mod line_input;
pub mod neighbours;
