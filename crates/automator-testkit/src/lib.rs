//! Sealed projects, a scripted agent and a scripted model server for tests.
