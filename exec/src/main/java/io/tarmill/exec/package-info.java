/**
 * Runs one program on one file safely: in a private directory, with a clean environment, within limits, and leaving
 * no process behind. {@link io.tarmill.exec.Program} says what to run, {@link io.tarmill.exec.Shipment} gathers the
 * files that it needs, and one {@link io.tarmill.exec.Launcher} on each machine runs it.
 */
package io.tarmill.exec;
