/** Reads a source into a workspace: decides what has to be read, and reads that. */
package io.tarmill.ingest.run;
