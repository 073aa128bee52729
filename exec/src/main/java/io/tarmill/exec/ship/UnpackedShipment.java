package io.tarmill.exec.ship;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarmill.exec.os.FileStatus;
import io.tarmill.exec.os.FileTrees;
import io.tarmill.exec.os.MachineFault;
import io.tarmill.store.fs.RawNames;
import io.tarmill.store.fs.SlashPaths;
import io.tarmill.store.fs.Spool;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.jspecify.annotations.Nullable;

/**
 * A shipment unpacked on this machine.
 *
 * <p>The stream is a tar. Its first entry is the program's directory, {@code files/} or, where shipped paths begin
 * with {@code ..}, as many levels of {@code cwd/} below it. Archives follow as {@code archives/NAME}.
 */
public final class UnpackedShipment {
    static final String FILES = "files/";
    static final String ARCHIVES = "archives/";
    static final String LEVEL = "cwd/";

    /** Each slot has its own copy of the files, up to this many bytes, and links to the rest. */
    private static final long COPIED = 8 << 20;

    /** Long past, so that any write shows in a file's time, however coarse the clock. */
    private static final FileTime UNTOUCHED = FileTime.from(1_000_000_000, TimeUnit.SECONDS);

    private enum Form {
        FOLDER,
        COPY,
        LINK
    }

    private final Path root;
    private final SortedMap<String, Form> entries = new TreeMap<>();
    private final Map<String, FileStatus> linked = new HashMap<>();
    private final Set<String> pythonFolders = new HashSet<>();
    private final List<Path> bins = new ArrayList<>();
    private String prefix = "";

    private UnpackedShipment(Path root) {
        this.root = root;
    }

    /** Unpacks what {@link Shipment#writeTo} wrote. */
    public static UnpackedShipment unpack(InputStream stored, Path folder) throws IOException {
        UnpackedShipment shipment = new UnpackedShipment(Files.createDirectories(folder.toAbsolutePath()));
        TarArchiveInputStream tar = new TarArchiveInputStream(new BufferedInputStream(stored), UTF_8.name());
        TarArchiveEntry first = tar.getNextEntry();
        if (first == null || !first.getName().matches(FILES + "(" + LEVEL + ")*")) {
            throw new IOException("the stored copy of the shipped files is damaged; start the run again");
        }
        shipment.prefix = SlashPaths.tidy(first.getName().substring(FILES.length()));
        shipment.addFolder(shipment.prefix);
        Map<String, Long> sizes = new HashMap<>();
        for (TarArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
            String name =
                    SlashPaths.tidy(entry.getName().substring(entry.getName().indexOf('/') + 1));
            if (!SlashPaths.staysInside(name)) {
                throw new IOException("the stored copy of the shipped files holds the bad name " + name);
            }
            if (entry.isDirectory()) {
                shipment.addFolder(name);
            } else if (entry.getName().startsWith(ARCHIVES)) {
                shipment.addArchive(name, tar);
            } else {
                shipment.addFile(name, tar, (entry.getMode() & 0100) != 0);
                sizes.put(name, entry.getSize());
            }
        }
        shipment.linkTheLargest(sizes);
        return shipment;
    }

    private void addFolder(String name) throws IOException {
        Files.createDirectories(RawNames.resolve(root, name));
        for (String folder = name; !folder.isEmpty(); folder = SlashPaths.parent(folder)) {
            entries.put(folder, Form.FOLDER);
        }
    }

    private void addFile(String name, InputStream bytes, boolean executable) throws IOException {
        addFolder(SlashPaths.parent(name));
        Path file = RawNames.resolve(root, name);
        save(bytes, file);
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString(executable ? "rwxr-xr-x" : "rw-r--r--"));
        Files.setLastModifiedTime(file, UNTOUCHED);
        entries.put(name, Form.COPY);
        if (name.endsWith(".py")) {
            pythonFolders.add(SlashPaths.parent(name));
        }
    }

    private void addArchive(String name, InputStream bytes) throws IOException {
        String key = SlashPaths.join(prefix, name);
        addFolder(SlashPaths.parent(key));
        Path folder = Files.createDirectories(RawNames.resolve(root, key));
        Path archive = root.resolve(".archive-" + ThreadLocalRandom.current().nextLong(Long.MAX_VALUE));
        try {
            save(bytes, archive);
            ArchiveExtractor.extract(name, archive, folder);
        } finally {
            Files.deleteIfExists(archive);
        }
        entries.put(key, Form.LINK);
        // An archive made by "tar czf env.tgz env" has one folder at its top.
        List<Path> top = FileTrees.list(folder);
        Stream.of(folder, top.size() == 1 ? top.get(0) : folder)
                .map(parent -> parent.resolve("bin"))
                .filter(Files::isDirectory)
                .findFirst()
                .ifPresent(bins::add);
    }

    /** Goes through a spool, which tells a failed write from a failed read. */
    private void save(InputStream bytes, Path file) throws IOException {
        try (Spool spool = new Spool(root, 1 << 20, MachineFault::ofScratch)) {
            bytes.transferTo(spool);
            try {
                spool.saveAs(file);
            } catch (IOException e) {
                throw MachineFault.ofScratch(e);
            }
        }
    }

    private void linkTheLargest(Map<String, Long> sizes) throws IOException {
        long total = 0;
        for (Map.Entry<String, Long> entry :
                sizes.entrySet().stream().sorted(Map.Entry.comparingByValue()).toList()) {
            total += entry.getValue();
            if (total > COPIED) {
                Path file = RawNames.resolve(root, entry.getKey());
                boolean executable = Files.getPosixFilePermissions(file).contains(PosixFilePermission.OWNER_EXECUTE);
                Files.setPosixFilePermissions(
                        file, PosixFilePermissions.fromString(executable ? "r-xr-xr-x" : "r--r--r--"));
                entries.put(entry.getKey(), Form.LINK);
                linked.put(entry.getKey(), FileStatus.of(file));
            }
        }
    }

    /** Those of the large files, which all slots share, that are no longer as they were unpacked. */
    public List<String> changedShared() throws IOException {
        List<String> changed = new ArrayList<>();
        for (Map.Entry<String, FileStatus> shared : linked.entrySet()) {
            if (!FileStatus.of(RawNames.resolve(root, shared.getKey())).isLike(shared.getValue())) {
                changed.add(shared.getKey());
            }
        }
        return changed;
    }

    /** Puts below a slot's root whatever is not there yet, and notes it. */
    public void install(Path target, Map<String, FileStatus> installed) throws IOException {
        List<String> changed = changedShared();
        if (!changed.isEmpty()) {
            throw new MachineFault("the program changed the shipped file " + SlashPaths.base(changed.get(0))
                    + ", which is large and so shared by all slots. Let it change a copy.");
        }
        if (installed.size() == entries.size()) {
            return;
        }
        for (Map.Entry<String, Form> entry : entries.entrySet()) {
            if (!installed.containsKey(entry.getKey())) {
                Path from = RawNames.resolve(root, entry.getKey());
                Path to = RawNames.resolve(target, entry.getKey());
                switch (entry.getValue()) {
                    case FOLDER -> Files.createDirectory(to);
                    case COPY -> Files.copy(from, to, StandardCopyOption.COPY_ATTRIBUTES);
                    case LINK -> Files.createSymbolicLink(to, from);
                }
                installed.put(entry.getKey(), FileStatus.of(to));
            }
        }
    }

    /** The shipped entry that stands in the way of a file or folder in the program's directory, or null. */
    public @Nullable String clashWith(String relative, boolean isFolder) {
        for (String part = relative; !part.isEmpty(); part = SlashPaths.parent(part)) {
            Form form = entries.get(SlashPaths.join(prefix, part));
            if (form != null && (form != Form.FOLDER || (!isFolder && part.length() == relative.length()))) {
                return part;
            }
        }
        return null;
    }

    public boolean holdsPython(String folder) {
        return pythonFolders.contains(folder);
    }

    /** Whether a file in a folder's {@code __pycache__} belongs to a shipped module. */
    public boolean isCompiledFrom(String folder, Path compiled) {
        String name = RawNames.text(compiled.getFileName());
        return name.endsWith(".pyc")
                && entries.containsKey(SlashPaths.join(folder, name.substring(0, name.indexOf('.')) + ".py"));
    }

    /** The program's directory, as a path from the root. */
    public String prefix() {
        return prefix;
    }

    public boolean isInDirectory(String key) {
        return prefix.isEmpty() || key.startsWith(prefix + "/");
    }

    public String relative(String key) {
        return prefix.isEmpty() ? key : key.substring(prefix.length() + 1);
    }

    /** The machine's own copy of the program's directory. */
    public Path directory() {
        return root.resolve(prefix);
    }

    /** The shipped files whose names end so. */
    public List<Path> filesEndingIn(String suffix) {
        return entries.keySet().stream()
                .filter(name -> name.endsWith(suffix))
                .map(name -> RawNames.resolve(root, name))
                .filter(Files::isRegularFile)
                .toList();
    }

    public List<Path> bins() {
        return bins;
    }
}
