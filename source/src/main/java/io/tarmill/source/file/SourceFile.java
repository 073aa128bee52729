package io.tarmill.source.file;

import io.tarmill.store.fs.Hashes;
import io.tarmill.store.fs.InputAttributes;
import io.tarmill.store.fs.StampedFile;
import java.io.InputStream;
import java.io.Serializable;
import java.util.Optional;

/** One version of a file of a source. It fails only with a {@link SourceFailure}, and so do its streams. */
public interface SourceFile {
    /** The {@link #hashedStamp} of a file that cannot be told to be untouched. No listing gives it. */
    long NO_STAMP = -1;

    /**
     * What tells one version from the next.
     *
     * @param size the length, or -1
     * @param tag changes when the bytes do; empty if nothing shows that
     */
    record Version(long size, String tag) {}

    /** What another machine needs to open the same file. It may hold secrets. */
    interface Handle extends Serializable {}

    /** What messages call it. It holds no secret. */
    String shown();

    /** Its absolute address. It holds no secret. */
    String address();

    /** The version that was seen first. Asking may cost a request, unless {@link #isListed}. */
    Version version();

    /** Reads up to {@code length} bytes from {@code offset}. The stream is not buffered. */
    InputStream read(long offset, long length);

    /** Whether a listing gave it, and its version with it. */
    default boolean isListed() {
        return false;
    }

    /** Its time and its run bit. Asking may cost a request, as for the {@link #version}. */
    default InputAttributes attributes() {
        return InputAttributes.NONE;
    }

    /** Why the listing already shows that it has no bytes to give; or empty. */
    default String problem() {
        return "";
    }

    /** Whether its address ends in no file name, so that its server has to be asked for one. */
    default boolean lacksName() {
        return false;
    }

    /** One part of a path, or empty. If the server cannot be asked, the file cannot be read either. */
    default String offeredName() {
        return "";
    }

    /** Whether asking for the {@link #offeredName} has failed. */
    default boolean hasUnknownName() {
        return false;
    }

    /** Whether it can be read only once. */
    default boolean isPipe() {
        return false;
    }

    /** Whether reading from the middle is cheap. */
    default boolean seeks() {
        return !isPipe();
    }

    /** Whether its server calls it a web page, although its address promises something else. */
    default boolean isUnexpectedPage() {
        return false;
    }

    /** Throws unless the {@code length} bytes that were read are all of this version. */
    default void confirm(long length) {}

    /** Empty if only this process can read it. */
    default Optional<Handle> handle() {
        return Optional.empty();
    }

    /** Why it could not be found and read again by its address, beginning with "it"; or empty. */
    default String whyNotInPlace() {
        return isPipe() ? "it can be read only once" : "it is no file with an address of its own";
    }

    /** For one that can be read in place. */
    default StampedFile stamped() {
        throw new IllegalStateException(whyNotInPlace());
    }

    /** Its server, if that is one which gets the user's headers; else empty. */
    default String headerServer() {
        return "";
    }

    /** The file as it is now. */
    default SourceFile afresh() {
        return this;
    }

    /** Equal only for the same, untouched file, and never 0. It is stored for a file that is no archive. */
    default long hashedStamp() {
        Version version = version();
        return version.tag().isEmpty()
                ? NO_STAMP
                : Hashes.of(address() + "\0" + version.size() + " " + version.tag()) | 1;
    }

    /** Equal only for the same, untouched file; empty if that cannot be told. It is stored for an archive. */
    default String stamp() {
        return version().tag().isEmpty() ? "" : address() + " " + version().tag();
    }
}
