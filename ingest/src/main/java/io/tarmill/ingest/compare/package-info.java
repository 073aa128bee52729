/**
 * Says what has become of each file of a source since it was stored. It knows no storage, clock or option, and asks
 * for bytes to be read only where stamps cannot decide.
 */
package io.tarmill.ingest.compare;
