package io.tarmill.exec.workdir;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tarmill.exec.attempt.AttemptFindings;
import io.tarmill.exec.attempt.AttemptOutput;
import io.tarmill.exec.os.FileStatus;
import io.tarmill.exec.os.FileTrees;
import io.tarmill.store.fs.RawNames;
import io.tarmill.store.fs.SlashPaths;
import io.tarmill.store.job.Cause;
import io.tarmill.store.result.OutputKind;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.io.function.IOBiConsumer;

/** Whole folders, as outputs of one job and as inputs of the next. */
public final class Trees {
    private static final int RUN_BIT = 0100;

    private Trees() {}

    /** Makes the folder, from the tar that a chain has made of one. */
    public static void unpack(InputStream stored, Path folder) throws IOException {
        TarArchiveInputStream tar = new TarArchiveInputStream(new BufferedInputStream(stored), UTF_8.name());
        Files.createDirectory(folder);
        for (TarArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
            if (!SlashPaths.staysInside(entry.getName())) {
                throw new IOException("an input folder has a file outside itself: " + entry.getName());
            }
            Path path = RawNames.resolve(folder, SlashPaths.tidy(entry.getName()));
            Files.createDirectories(entry.isDirectory() ? path : requireNonNull(path.getParent()));
            if (!entry.isDirectory()) {
                Files.copy(tar, path);
                FileStatus.give(path, entry.getLastModifiedTime().toMillis(), (entry.getMode() & RUN_BIT) != 0);
            }
        }
    }

    /** Gives all below a folder, in the order of the names, with its path from there. A link is not followed. */
    static void walk(Path folder, String at, IOBiConsumer<String, Path> visitor) throws IOException {
        List<Path> children = new ArrayList<>(FileTrees.list(folder));
        children.sort(Comparator.naturalOrder());
        for (Path child : children) {
            String below = SlashPaths.join(at, RawNames.text(child.getFileName()));
            visitor.accept(below, child);
            if (Files.isDirectory(child, LinkOption.NOFOLLOW_LINKS)) {
                walk(child, below, visitor);
            }
        }
    }

    /**
     * The parts of the output {@code name}, which is the folder at {@code path}: itself, its files and its empty
     * folders. The {@code files} of the program's directory are keyed by their paths.
     */
    static List<AttemptOutput> asOutput(
            String name, String path, Path folder, Map<String, AttemptOutput> files, AttemptFindings findings)
            throws IOException {
        List<AttemptOutput> parts = new ArrayList<>(List.of(AttemptOutput.ofFolder(name, path)));
        walk(folder, "", (below, entry) -> {
            String written = path + "/" + below;
            AttemptOutput file = files.get(written);
            if (file != null) {
                OutputKind kind = Files.getPosixFilePermissions(entry).contains(PosixFilePermission.OWNER_EXECUTE)
                        ? OutputKind.RUNNABLE
                        : OutputKind.FILE;
                parts.add(new AttemptOutput(name + "/" + below, written, kind, file.size(), file::open, ""));
            } else if (!Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS) && !Files.isRegularFile(entry)) {
                findings.fail(
                        Cause.MISSING_OUTPUT,
                        "output " + name + " holds " + below
                                + ", which is no file, folder or link to a file. Have the program remove it");
            } else if (Files.isDirectory(entry) && FileTrees.list(entry).isEmpty()) {
                parts.add(AttemptOutput.ofFolder(name + "/" + below, written));
            }
        });
        return parts;
    }
}
