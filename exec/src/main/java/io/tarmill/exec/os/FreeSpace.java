package io.tarmill.exec.os;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/**
 * Tells whether the scratch disk was full while an attempt ran. A program may ignore a failed write and remove what it
 * wrote, so neither its exit code nor a look afterwards is enough. What one slot sees holds for all.
 */
public final class FreeSpace {
    private static final long FULL = 64 << 10;

    /** More than any disk takes between two looks. With so much left, a program's complaint is of another disk. */
    private static final long TIGHT = 1L << 30;

    /** With less than this, or than a quarter of a small disk, filling it is no file's fault. */
    private static final long FAIR_ROOM = 16 << 20;

    private static final long BETWEEN_LOOKS_NANOS = TimeUnit.MILLISECONDS.toNanos(50);
    private static final long CLEARING_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final List<String> COMPLAINTS = List.of("No space left on device", "Disk quota exceeded");
    private static final int LONGEST_COMPLAINT = 32;

    private final Path folder;
    private final long size;
    private volatile long lastLook = System.nanoTime();
    private volatile long lastTight = lastLook;
    private volatile long lastFull = lastLook;

    public FreeSpace(Path folder) {
        this.folder = folder;
        // A FileStore needs the disk's mount point, which a chroot may hide.
        size = folder.toFile().getTotalSpace();
    }

    /** The disk during one attempt. */
    public final class Span {
        private final long start = System.nanoTime();
        private String unfinished = "";

        /** Takes in what the program says on stderr, as it comes, so that the other slots hear of it in time. */
        public void heard(byte[] bytes, int count) {
            String text = unfinished + new String(bytes, 0, count, ISO_8859_1);
            unfinished = text.substring(Math.max(0, text.length() - LONGEST_COMPLAINT));
            heard(text);
        }

        /** Believes a complaint of a full disk if this one bears it out. */
        public void heard(String text) {
            if (COMPLAINTS.stream().anyMatch(text::contains)) {
                look();
                if (lastTight - start > 0 || !canWrite()) {
                    lastFull = System.nanoTime();
                }
            }
        }

        /** Cheap enough to ask again and again. */
        public boolean wasFullLately() {
            return System.nanoTime() - lastLook > BETWEEN_LOOKS_NANOS ? wasFull() : lastFull - start > 0;
        }

        public boolean wasFull() {
            look();
            return lastFull - start > 0;
        }
    }

    /** Why a file fails that has filled the disk alone. */
    public String filledAlone() {
        return "it filled the scratch disk (" + folder.getParent() + ") by itself; give a larger one with --scratch";
    }

    /** Throws unless there is fair room, once the attempts that met a full disk have had time to be cleared away. */
    public void requireRoom() throws MachineFault, InterruptedException {
        long start = System.nanoTime();
        while (look() < Math.min(FAIR_ROOM, size / 4) || !canWrite()) {
            if (System.nanoTime() - start > CLEARING_NANOS) {
                throw new MachineFault("the scratch disk is full (" + folder.getParent()
                        + "). Make room there, or give another with --scratch.");
            }
            Thread.sleep(100);
        }
    }

    private long look() {
        // Some file systems report no sizes at all.
        long room = size == 0 ? Long.MAX_VALUE : folder.toFile().getUsableSpace();
        long now = System.nanoTime();
        lastLook = now;
        if (room < TIGHT) {
            lastTight = now;
        }
        if (room < FULL) {
            lastFull = now;
        }
        return room;
    }

    /** A quota, or a lack of inodes, does not show in the free space. */
    private boolean canWrite() {
        Path probe = folder.resolve("probe" + ThreadLocalRandom.current().nextLong());
        try {
            Files.write(probe, new byte[(int) FULL]);
            return true;
        } catch (IOException e) {
            return false;
        } finally {
            FileTrees.removeQuietly(probe);
        }
    }
}
