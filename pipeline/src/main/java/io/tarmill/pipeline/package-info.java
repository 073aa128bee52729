/**
 * Joins the stages into the commands: reads a request, settles the job, sets up Spark or the pool, and runs. The
 * command line and {@link io.tarmill.Tarmill} are both thin layers over it. Not public API.
 */
package io.tarmill.pipeline;
