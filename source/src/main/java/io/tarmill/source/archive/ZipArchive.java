package io.tarmill.source.archive;

import io.tarmill.source.file.BufferedFile;
import java.io.IOException;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;

/** A zip. Its directory is at its end, so one that cannot be read from the middle is first copied to scratch. */
record ZipArchive(BufferedFile file, ReadingOptions options, BooleanSupplier stopped) implements Archive {

    @Override
    public boolean hasDirectory() {
        return true;
    }

    @Override
    public Members open(ReadPosition from) throws IOException {
        if (!file.file().seeks() && !file.fetch(Long.MAX_VALUE, stopped)) {
            throw new CancellationException();
        }
        return new ZipMembers(file, from, options);
    }

    @Override
    public boolean divides() {
        return file.file().seeks();
    }

    @Override
    public Stretch.Cutter cutter() throws IOException {
        return new ZipCutter(file, options.newSpool(ZipMembers.DIRECTORY_IN_MEMORY));
    }
}
