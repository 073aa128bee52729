package io.tarmill.store.fs;

import java.io.Serializable;

/**
 * One version of a source's file, as the catalog keeps it for inputs that are read in place.
 *
 * @param address absolute, and without secrets
 * @param stamp changes with every write, and is the same from every machine
 * @param identity tells it from other files, also after it is renamed
 * @param withHeaders whether its server is one that gets the user's {@code --header}
 */
public record StampedFile(String address, long stamp, long identity, boolean withHeaders) implements Serializable {}
