package io.tarmill.exec.os;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

/**
 * What one look at a file tells, without following a link. Times are in nanoseconds.
 *
 * @param mode its type and permissions, as the system spells them
 * @param changed when it last changed in any way, which no program can set; 0 unless the answer is sure to be fresh
 * @param inode 0 if {@code changed} is
 */
public record FileStatus(int mode, long size, long modified, long changed, long inode) {
    public static final int OWNER_READ = 0400;
    public static final int OWNER_ALL = 0700;

    private static final int TYPE = 0170000;
    private static final int CURRENT_FOLDER = -100;
    private static final int NO_FOLLOW = 0x100;
    private static final long TIME_AS_IT_IS = (1L << 30) - 2;
    /** Has a network file system ask its server. */
    private static final int FRESH = 0x2000;

    /** The type, the mode, the two times, the inode and the size. */
    private static final int WANTED = 0x3c3;

    public static FileStatus of(Path file) throws IOException {
        NativeBuffer buffer = NativeBuffer.ofThisThread();
        long name = Libc.Statx.PRESENT ? buffer.addressOf(file) : 0;
        // A struct statx, whose layout is the same on every Linux.
        ByteBuffer statx = buffer.data;
        if (name != 0
                && Libc.Statx.statx(CURRENT_FOLDER, name, NO_FOLLOW | FRESH, WANTED, buffer.dataAddress) == 0
                && (statx.getInt(0) & WANTED) == WANTED) {
            return new FileStatus(
                    statx.getChar(28), statx.getLong(40), nanos(statx, 112), nanos(statx, 96), statx.getLong(32));
        }
        // Several times slower, but it works everywhere and puts a failure into words.
        Map<String, Object> found = Files.readAttributes(file, "unix:mode,size,lastModifiedTime", NOFOLLOW_LINKS);
        return new FileStatus(
                (Integer) field(found, "mode"),
                (Long) field(found, "size"),
                ((FileTime) field(found, "lastModifiedTime")).to(TimeUnit.NANOSECONDS),
                0,
                0);
    }

    public boolean isFolder() {
        return (mode & TYPE) == 0040000;
    }

    public boolean isFile() {
        return (mode & TYPE) == 0100000;
    }

    public boolean isLink() {
        return (mode & TYPE) == 0120000;
    }

    public boolean permits(int bits) {
        return (mode & bits) == bits;
    }

    /** Whether it is as a program found it. What a folder holds does not count, nor a new hard link to a file. */
    public boolean isLike(FileStatus before) {
        return mode == before.mode && (isFolder() || (size == before.size && modified == before.modified));
    }

    /** Whether a file's bytes have been written to since, as far as its size and time tell. */
    public boolean isRewrittenSince(FileStatus before) {
        return !(isFolder() && before.isFolder()) && (size != before.size || modified != before.modified);
    }

    /** Gives a new file its time, unless that is negative, and the right to be run by those who may read it. */
    public static void give(Path file, long modifiedMillis, boolean runnable) throws IOException {
        if (runnable) {
            FileStatus status = of(file);
            status.applyTo(file, (status.mode & 0444) >> 2);
        }
        if (modifiedMillis >= 0) {
            NativeBuffer buffer = NativeBuffer.ofThisThread();
            long name = buffer.addressOf(file);
            buffer.data.putLong(0, 0).putLong(8, TIME_AS_IT_IS);
            buffer.data.putLong(16, modifiedMillis / 1000).putLong(24, modifiedMillis % 1000 * 1_000_000);
            // Java's own call opens the file and looks at it first.
            if (name == 0 || Libc.utimensat(CURRENT_FOLDER, name, buffer.dataAddress, 0) != 0) {
                Files.setLastModifiedTime(file, FileTime.fromMillis(modifiedMillis));
            }
        }
    }

    /** Gives a file these permissions, and some more. */
    public void applyTo(Path file, int more) throws IOException {
        Files.setAttribute(file, "unix:mode", (mode & ~TYPE) | more);
    }

    private static long nanos(ByteBuffer statx, int at) {
        return statx.getLong(at) * 1_000_000_000 + statx.getInt(at + 8);
    }

    private static Object field(Map<String, Object> found, String name) {
        return Objects.requireNonNull(found.get(name));
    }
}
