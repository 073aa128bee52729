package io.tarmill.source.archive;

import java.io.IOException;
import java.util.function.BooleanSupplier;

/** Finds the next tar header. It may lie at any offset, since what came before has an unknown length. */
final class HeaderSearch {
    private static final int BLOCK = TarHeader.BLOCK;

    private HeaderSearch() {}

    /** Leaves the stream at the next header, or returns false if there is none before it is {@code tooFar}. */
    static boolean find(ArchiveStream in, BooleanSupplier tooFar) throws IOException {
        while (in.skipDamage()) {
            try {
                return findBeforeDamage(in, tooFar);
            } catch (SourceDamage more) {
                // The stretch that is lost grows by another block.
            }
        }
        return false;
    }

    /** Reads no byte beyond the header that it finds, for the sake of the next source record. */
    private static boolean findBeforeDamage(ArchiveStream in, BooleanSupplier tooFar) {
        byte[] window = new byte[BLOCK];
        int filled = 0;
        while (true) {
            byte[] more = in.read(BLOCK - filled);
            if (more.length < BLOCK - filled || tooFar.getAsBoolean()) {
                return false;
            }
            System.arraycopy(more, 0, window, filled, more.length);
            long start = in.offset() - BLOCK;
            // The oldest format has no magic, and is looked for only where blocks begin.
            if ((TarHeader.hasMagic(window, 0) || start % BLOCK == 0) && new TarHeader(window).isValid()) {
                in.unread(window, 0, BLOCK);
                return true;
            }
            int next = 1;
            while (next + TarHeader.MAGIC_END <= BLOCK
                    && !TarHeader.hasMagic(window, next)
                    && (start + next) % BLOCK != 0) {
                next++;
            }
            filled = BLOCK - next;
            System.arraycopy(window, next, window, 0, filled);
        }
    }
}
