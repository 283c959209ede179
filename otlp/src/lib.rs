//! Turns a session into an OpenTelemetry trace.
