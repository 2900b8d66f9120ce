//! The integration tests, as one binary.

mod digests;
mod embeddings;
mod equations;
mod evaluate;
mod following;
mod formats;
mod harness;
mod interests;
mod limits;
mod manual;
mod marks;
mod mock;
mod models;
mod online;
mod rating;
mod rating_tables;
mod recommending;
mod replies;
mod round_trip;
mod searching;
mod shelf;
mod shelving;
mod sources;
mod triage;
mod updater;
mod web;
