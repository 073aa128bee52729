/** Runs tasks on executors, whether those are threads of this JVM or the machines of a cluster. */
package io.tarmill.engine;
