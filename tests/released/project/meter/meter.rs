macro_rules! twice {
    ($value:expr) => { double($value) };
}

fn double(value: u32) -> u32 { value * 2 }

pub fn measure() -> u32 { twice!(1) }
