//! Draws a world into pixels, and shows them in a window.
