//! The shapes of arrays. Sizes count texels.

/// The shape of an array, with its size.
pub trait Dimensions: Copy + std::fmt::Debug + sealed::Sealed {
    #[doc(hidden)]
    const AXES: usize;
    #[doc(hidden)]
    const IS_LAYERED: bool;
    /// The width, the height, and the depth or the layers.
    fn size(self) -> [usize; 3];
}

mod sealed {
    pub trait Sealed {}
}

macro_rules! shapes {
    ($($(#[$doc:meta])* $name:ident($($field:ident)*) $axes:literal $is_layered:literal $size:tt;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $name($(#[doc = concat!("The ", stringify!($field), ".")] pub usize),*);

        impl sealed::Sealed for $name {}

        impl Dimensions for $name {
            const AXES: usize = $axes;
            const IS_LAYERED: bool = $is_layered;

            fn size(self) -> [usize; 3] {
                let Self($($field),*) = self;
                $size
            }
        }
    )*};
}

shapes! {
    /// A row.
    D1(width) 1 false [width, 1, 1];
    /// An image.
    D2(width height) 2 false [width, height, 1];
    /// A volume.
    D3(width height depth) 3 false [width, height, depth];
    /// Rows that are never filtered together.
    Layered1(width layers) 1 true [width, 1, layers];
    /// Images that are never filtered together.
    Layered2(width height layers) 2 true [width, height, layers];
}
