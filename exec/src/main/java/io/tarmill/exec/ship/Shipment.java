package io.tarmill.exec.ship;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarmill.exec.os.Executables;
import io.tarmill.exec.program.MFunction;
import io.tarmill.exec.program.Program;
import io.tarmill.store.fs.SlashPaths;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.fs.Upload;
import io.tarmill.store.job.Recipe;
import io.tarmill.store.workspace.StoredShipments;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.io.function.IOFunction;
import org.apache.commons.io.function.IORunnable;
import org.jspecify.annotations.Nullable;

/** The files that a program needs on every machine, as they lie on the user's. */
public final class Shipment {
    /**
     * One shipped file.
     *
     * @param path where the program finds it, from its directory
     * @param archive whether it is unpacked into a folder at that path
     */
    public record Item(String path, long size, boolean archive) {}

    /** From this size on, a file is stored apart, and so only once for all versions. */
    private static final long STORED_APART = 256 << 10;

    private final Program program;
    private final PackingList list;
    private final List<Item> items = new ArrayList<>();
    private final Map<String, String> checksums = new TreeMap<>();
    private final String version;

    private Shipment(Program program, PackingList list) throws IOException {
        this.program = program;
        this.list = list;
        for (Map.Entry<String, Path> file : list.files.entrySet()) {
            if (!Files.isDirectory(file.getValue())) {
                items.add(new Item(file.getKey(), Files.size(file.getValue()), false));
            }
        }
        for (Map.Entry<String, Path> archive : list.archives.entrySet()) {
            items.add(new Item(archive.getKey(), Files.size(archive.getValue()), true));
        }
        version = write(OutputStream.nullOutputStream(), () -> {});
    }

    /**
     * Works out what to ship.
     *
     * @param files the values of {@code --files}: files and folders
     * @param archives the values of {@code --archives}: {@code FILE#NAME}, or {@code FILE}
     * @param directory the folder that relative paths start from
     * @throws IllegalArgumentException with a message for the user, if something named is not there
     */
    public static Shipment of(Program program, List<String> files, List<String> archives, Path directory)
            throws IOException {
        return new Shipment(program, new PackingList(program, files, archives, directory.toAbsolutePath()));
    }

    public List<Item> items() {
        return List.copyOf(items);
    }

    /** The files that the command names, and that are not shipped since the program may write them. */
    public List<String> leftBehind() {
        return List.copyOf(list.leftBehind);
    }

    /** The paths that would be shipped only because a word names them. {@code files} are those of {@code --files}. */
    public static Set<String> namedOnlyByWords(Program program, List<String> files) {
        List<String> named = files.stream()
                .map(file ->
                        file.startsWith("/") ? SlashPaths.base(PackingList.normal(file)) : PackingList.normal(file))
                .toList();
        return program.plainWords().stream()
                .flatMap(word -> Stream.of(word, word.substring(word.indexOf('=') + 1)))
                .map(PackingList::normal)
                .filter(path -> named.stream().noneMatch(file -> file.isEmpty() || (path + "/").startsWith(file + "/")))
                .collect(Collectors.toSet());
    }

    /** Sixteen hex digits that change with any shipped path, content or executable bit, and with nothing else. */
    public String version() {
        return version;
    }

    /** By its path, a checksum of each file. */
    public Map<String, String> checksums() {
        return Collections.unmodifiableMap(checksums);
    }

    /** The program's script, where an absolute path names it, so that it is not shipped. Empty if there is none. */
    public String unshippedScript() {
        List<String> words = program.plainWords();
        String script = program.recipe().kind() == Recipe.Kind.PYTHON
                ? program.recipe().words().get(0).split(":", 2)[0]
                : program.recipe().kind().isMFunction()
                        ? MFunction.of(program.recipe()).file()
                        : Executables.scriptIn(words).orElse(words.isEmpty() ? "" : words.get(0));
        return script.startsWith("/") ? script : "";
    }

    /** Puts it into a workspace, where every executor finds it. The path must change with the {@link #version}. */
    public void store(Storage storage, String path) throws IOException {
        if (StoredShipments.has(storage, path)) {
            return;
        }
        List<String> digests = segments(List.of(), index -> Optional.empty());
        List<String> stored = segments(digests, index -> {
            String segment = StoredShipments.segment(path, digests.get(index));
            return storage.stat(segment).isPresent() ? Optional.empty() : Optional.of(storage.replace(segment));
        });
        StoredShipments.commit(storage, path, stored);
    }

    private List<String> segments(List<String> expected, IOFunction<Integer, Optional<Upload>> places)
            throws IOException {
        try (ShipmentSegments out = new ShipmentSegments(expected, places)) {
            requireUnchanged(write(out, out::cut));
            out.cut();
            return out.digests();
        }
    }

    /** Writes everything as one stream, for a launcher. Does not close it. */
    public void writeTo(OutputStream out) throws IOException {
        requireUnchanged(write(out, () -> {}));
    }

    private void requireUnchanged(String now) throws IOException {
        if (!now.equals(version)) {
            throw new IOException("a shipped file changed while it was being read; start the run again");
        }
    }

    /** {@code cut} is called before and after the bytes of each large file. */
    private String write(OutputStream out, IORunnable cut) throws IOException {
        MessageDigest digest = DigestUtils.getSha256Digest();
        BufferedOutputStream buffered = new BufferedOutputStream(new DigestOutputStream(out, digest), 1 << 16);
        TarArchiveOutputStream tar = new TarArchiveOutputStream(buffered, UTF_8.name());
        tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
        tar.setBigNumberMode(TarArchiveOutputStream.BIGNUMBER_POSIX);
        int depth =
                list.files.keySet().stream().mapToInt(Shipment::levelsUp).max().orElse(0);
        IORunnable flushAndCut = () -> {
            buffered.flush();
            cut.run();
        };
        add(tar, UnpackedShipment.FILES + UnpackedShipment.LEVEL.repeat(depth), null, flushAndCut);
        for (Map.Entry<String, Path> file : list.files.entrySet()) {
            int up = levelsUp(file.getKey());
            String name = UnpackedShipment.FILES
                    + UnpackedShipment.LEVEL.repeat(depth - up)
                    + file.getKey().substring(3 * up);
            if (Files.isDirectory(file.getValue())) {
                add(tar, name + "/", null, flushAndCut);
            } else {
                checksums.putIfAbsent(file.getKey(), add(tar, name, file.getValue(), flushAndCut));
            }
        }
        for (Map.Entry<String, Path> archive : list.archives.entrySet()) {
            String name = UnpackedShipment.ARCHIVES + archive.getKey();
            checksums.putIfAbsent(archive.getKey(), add(tar, name, archive.getValue(), flushAndCut));
        }
        tar.finish();
        buffered.flush();
        return HexFormat.of().formatHex(digest.digest(), 0, 8);
    }

    private static int levelsUp(String path) {
        int levels = 0;
        while (path.startsWith("../", 3 * levels)) {
            levels++;
        }
        return levels;
    }

    /** Returns the file's checksum. */
    private static String add(TarArchiveOutputStream tar, String name, @Nullable Path file, IORunnable cut)
            throws IOException {
        TarArchiveEntry entry = new TarArchiveEntry(name);
        entry.setModTime(0);
        entry.setMode(file == null || Files.isExecutable(file) ? 0755 : 0644);
        entry.setSize(file == null ? 0 : Files.size(file));
        tar.putArchiveEntry(entry);
        IORunnable cutIfLarge = entry.getSize() >= STORED_APART ? cut : () -> {};
        CRC32C crc = new CRC32C();
        cutIfLarge.run();
        if (file != null) {
            Files.copy(file, new CheckedOutputStream(tar, crc));
        }
        tar.closeArchiveEntry();
        cutIfLarge.run();
        return HexFormat.of().toHexDigits((int) crc.getValue());
    }
}
