/** Walks tars, zips and the archives inside them member by member, from their start or from a mark. */
package io.tarmill.source.archive;
