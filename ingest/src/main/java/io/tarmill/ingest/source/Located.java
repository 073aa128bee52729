package io.tarmill.ingest.source;

import io.tarmill.ingest.file.SourceFile;

/**
 * A file that a pattern or a list names.
 *
 * @param path its absolute address as a path: no scheme, no query, no {@code ..}
 * @param line the same, but still relative if a list gave it so
 * @param query stands for what its query asks for, or is empty
 *
 * @param fingerprint equal only where the very same address is given twice; never 0
 */
record Located(String path, String line, String query, long fingerprint, SourceFile file) {
    Located(String path, long fingerprint, SourceFile file) {
        this(path, path, "", fingerprint, file);
    }

    Located relative(String written) {
        return new Located(path, written, query, fingerprint, file);
    }
}
