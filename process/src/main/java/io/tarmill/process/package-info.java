/**
 * Input packs to result packs. The driver keeps Spark supplied with one-task jobs; each task asks the {@link
 * io.tarmill.process.Planner} for a slice when it starts, runs the program on its files, and writes one result pack.
 */
package io.tarmill.process;
