package io.tarmill.source.file;

import io.tarmill.store.fs.InputAttributes;

/**
 * What one answer says of the whole file.
 *
 * @param size its length as it is sent, or -1
 * @param tag all by which the server names this version; empty if that is no proof of its bytes
 * @param condition what {@code If-Range} can hold for it, or empty
 * @param showsEnd whether its end can be told from a dropped connection
 * @param coding its {@code Content-Encoding}, in lower case
 * @param type its {@code Content-Type}, in lower case
 * @param name what the server would have it saved as, or empty
 * @param reached where the redirects ended
 */
record FileFacts(
        long size,
        String tag,
        String condition,
        boolean showsEnd,
        String coding,
        String type,
        String name,
        WebAddress reached,
        InputAttributes attributes) {}
