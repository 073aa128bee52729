/** Reads tables, keyed lines, JSON and numbers as programs and people write them. What is in doubt is refused. */
package io.tarmill.tables;
