package io.tarmill.ingest.compare;

/**
 * The files of a source as it is, in its order. Each column has a hash for each file, so that millions fit in memory.
 *
 * @param keys tell the files apart
 * @param fileNames what each is called as an input; 0 if it is left out
 * @param archiveNames what its members' names begin with, if it turns out to be an archive; 0 if it cannot be one
 * @param stamps equal to a stored one only for the same, untouched file; 0 if the listing does not tell
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
public record PresentFiles(long[] keys, long[] fileNames, long[] archiveNames, long[] stamps) {
    public static PresentFiles ofSize(int size) {
        return new PresentFiles(new long[size], new long[size], new long[size], new long[size]);
    }

    public int size() {
        return keys.length;
    }

    long name(int file, boolean asArchive) {
        return asArchive ? archiveNames[file] : fileNames[file];
    }
}
