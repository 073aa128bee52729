/** Turns what the user has typed into an ordered list of named parts. */
package io.tarmill.source.listing;
