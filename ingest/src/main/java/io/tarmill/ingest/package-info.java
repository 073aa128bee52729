/**
 * Turns a source into input packs. One thread walks the source ({@code Members}, {@code Intake}), a pool decodes and
 * compresses what it finds ({@code Conveyor}, {@code Framer}), and another stores that in order ({@code Packer}).
 */
package io.tarmill.ingest;
