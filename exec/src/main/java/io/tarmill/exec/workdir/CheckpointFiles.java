package io.tarmill.exec.workdir;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.tarmill.exec.os.FileTrees;
import io.tarmill.exec.os.OpenFiles;
import io.tarmill.exec.program.CallUnit;
import io.tarmill.exec.program.PathPattern;
import io.tarmill.exec.program.Placeholders;
import io.tarmill.exec.ship.UnpackedShipment;
import io.tarmill.store.fs.RawNames;
import io.tarmill.store.fs.SlashPaths;
import io.tarmill.store.result.CheckpointPack;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.commons.io.function.IOConsumer;

/** Finds a checkpoint in a program's directory, and puts one back. No link is followed. */
public final class CheckpointFiles {
    /** A program that has written within this time may not have finished saving. */
    private static final long RECENT_MILLIS = 1000;

    /** The times of files lag by up to this. */
    private static final long CLOCK_TICK_MILLIS = 10;

    private final Path directory;
    private final UnpackedShipment shipment;
    private final List<String> patterns;

    public CheckpointFiles(Path directory, UnpackedShipment shipment, List<String> patterns) {
        this.patterns = patterns;
        this.directory = directory;
        this.shipment = shipment;
    }

    /** What the patterns match, and all below that, each folder before its content. A star matches no input. */
    public List<CheckpointPack.Entry> find(Placeholders unit) throws IOException {
        Set<String> inputs =
                unit.input().members().stream().map(CallUnit.Member::name).collect(Collectors.toSet());
        Predicate<String> named = path -> false;
        for (String text : patterns) {
            PathPattern pattern = PathPattern.of(text, unit);
            named = named.or(pattern.matcher().and(path -> !pattern.hasStar() || !inputs.contains(path)));
        }
        List<CheckpointPack.Entry> entries = new ArrayList<>();
        if (Files.isDirectory(directory, NOFOLLOW_LINKS)) {
            collect(directory, "", named, entries);
        }
        return entries;
    }

    /**
     * Whether a program that died of a signal may have been in the middle of saving these. If only a wrapper died, and
     * the program below it handled the signal and saved, they are whole.
     */
    public boolean mayBeTorn(List<CheckpointPack.Entry> entries, OpenFiles before) throws IOException {
        if (entries.isEmpty()) {
            return false;
        }
        // The scratch folder may lie on another machine, with another clock.
        Path probe = Files.createTempFile(directory, ".clock", "");
        long ahead = Files.getLastModifiedTime(probe).toMillis() - System.currentTimeMillis();
        Files.delete(probe);
        long sinceLook = entries.stream()
                        .mapToLong(CheckpointPack.Entry::modifiedMillis)
                        .max()
                        .orElseThrow()
                - ahead
                - before.millis();
        String folder = RawNames.text(directory) + "/";
        return entries.stream().anyMatch(entry -> before.paths().contains(folder + entry.path()))
                || (sinceLook > -RECENT_MILLIS && !(before.handledBelow() && sinceLook > -CLOCK_TICK_MILLIS));
    }

    /** {@code save} writes the entry's bytes to a path that is free. */
    public void restore(CheckpointPack.Entry entry, IOConsumer<Path> save) throws IOException {
        Path path = RawNames.resolve(directory, entry.path());
        if (entry.kind() == CheckpointPack.Kind.FOLDER) {
            Files.createDirectories(path);
            return;
        }
        Files.createDirectories(path.getParent());
        FileTrees.remove(path);
        save.accept(path);
        if (entry.kind() == CheckpointPack.Kind.LINK) {
            Path target = RawNames.resolve(Path.of(""), RawNames.decode(Files.readAllBytes(path)));
            Files.delete(path);
            Files.createSymbolicLink(path, target);
        } else {
            Files.setLastModifiedTime(path, FileTime.fromMillis(entry.modifiedMillis()));
            Files.setPosixFilePermissions(path, PosixFilePermissions.fromString(entry.permissions()));
        }
    }

    private void collect(Path folder, String at, Predicate<String> named, List<CheckpointPack.Entry> entries)
            throws IOException {
        for (Path child : FileTrees.list(folder).stream().sorted().toList()) {
            String path = SlashPaths.join(at, RawNames.text(child.getFileName()));
            PosixFileAttributes found = Files.readAttributes(child, PosixFileAttributes.class, NOFOLLOW_LINKS);
            boolean wanted = named.test(path);
            if (wanted && !found.isOther() && shipment.clashWith(path, found.isDirectory()) == null) {
                entries.add(entry(child, path, found));
            }
            if (found.isDirectory()) {
                collect(child, path, wanted ? below -> true : named, entries);
            }
        }
    }

    private CheckpointPack.Entry entry(Path file, String path, PosixFileAttributes found) throws IOException {
        String permissions = PosixFilePermissions.toString(found.permissions());
        long modified = found.lastModifiedTime().toMillis();
        if (!found.isSymbolicLink()) {
            CheckpointPack.Kind kind = found.isDirectory() ? CheckpointPack.Kind.FOLDER : CheckpointPack.Kind.FILE;
            return new CheckpointPack.Entry(
                    kind, path, permissions, modified, found.size(), () -> Files.newInputStream(file));
        }
        // The next attempt has another directory, so a link into this one is made relative.
        Path target = Files.readSymbolicLink(file);
        byte[] bytes = RawNames.encode(RawNames.text(
                target.startsWith(directory) ? file.resolveSibling("").relativize(target) : target));
        return new CheckpointPack.Entry(
                CheckpointPack.Kind.LINK,
                path,
                permissions,
                modified,
                bytes.length,
                () -> new ByteArrayInputStream(bytes));
    }
}
