/** The tarmill command: it parses the arguments, makes one call into the pipeline, and prints what comes back. */
package io.tarmill.cli;
