/** Cuts a file into pieces of whole records, or a table into rows. */
package io.tarmill.source.cut;
