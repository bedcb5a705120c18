//! Storage of run instances: ownership, journal, inbox and marker.
