//! Source text for display.
