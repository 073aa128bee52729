package io.tarmill.source.listing;

import io.tarmill.source.file.SourceFile;

/**
 * A file that a pattern or a list names.
 *
 * @param path its absolute address as a path: no scheme, no query, no {@code ..}
 * @param line the same, but still relative if a list gave it so
 * @param called its path with the name that its server offers, if the address has none
 * @param query stands for its query as long as only tokens change, or is empty
 * @param exactQuery differs for any two queries that may ask for different files
 * @param fingerprint equal only where the same address is given twice; never 0
 */
record Located(
        String path, String line, String called, String query, String exactQuery, long fingerprint, SourceFile file) {
    Located(String path, long fingerprint, SourceFile file) {
        this(path, path, path, "", "", fingerprint, file);
    }

    Located relative(String written) {
        return new Located(path, written, called, query, exactQuery, fingerprint, file);
    }

    /** It may cost a request. Zenodo's {@code a.zip/content} is called {@code a.zip}, and not {@code a.zip/a.zip}. */
    Located named() {
        String name = file.lacksName() ? file.offeredName() : "";
        String folder = path.substring(0, path.lastIndexOf('/'));
        String renamed = folder.endsWith("/" + name) ? folder : folder + "/" + name;
        return name.isEmpty() ? this : new Located(path, line, renamed, query, exactQuery, fingerprint, file);
    }
}
