package io.tarmill.store.fs;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * A local disk or NFS. Hadoop's own local file system is no use here: it cannot force data to disk, has no atomic
 * create-if-absent, and forks a process for each file.
 */
final class LocalStorage implements Storage {
    /** The JDK copies through a native buffer as large as the call, and keeps it for the thread. */
    private static final int LARGEST_WRITE = 1 << 20;

    private static final String ATTRIBUTES = "unix:mode,size,lastModifiedTime,ctime,ino";

    // The bits of a mode that tell the kind of file.
    private static final int KIND_BITS = 0170000;
    private static final int FILE_BITS = 0100000;
    private static final int FOLDER_BITS = 0040000;

    private static final int RUN_BIT = 0100;
    private static final int READ_BITS = 0444;

    private final Place place;

    LocalStorage(String location) {
        String absolute =
                location.startsWith("/") ? location : RawNames.of(Path.of("").toAbsolutePath()) + "/" + location;
        // ".." is left to the system, which alone knows where it leads behind a symbolic link.
        place = new Place(
                RawNames.of(RawNames.resolve(Path.of("/"), absolute.replaceAll("/(\\./|/)*(\\.$)?", "/"))), Map.of());
    }

    @Override
    public Place place() {
        return place;
    }

    @Override
    public Upload create(String path) throws IOException {
        return new LocalUpload(path, false, true);
    }

    @Override
    public Upload replace(String path) throws IOException {
        return new LocalUpload(path, true, true);
    }

    @Override
    public Upload replaceLoosely(String path) throws IOException {
        return new LocalUpload(path, true, false);
    }

    /** A mount that has no size of its own says 0 for both. */
    @Override
    public long freeBytes() {
        File folder = new File(place.location());
        while (!folder.exists()) {
            folder = requireNonNull(folder.getParentFile());
        }
        return folder.getTotalSpace() == 0 ? Long.MAX_VALUE : folder.getUsableSpace();
    }

    @Override
    public boolean accepts(String path) {
        return RawNames.encode(describe(path)).length < 4096
                && Arrays.stream(path.split("/", -1)).allMatch(part -> RawNames.encode(part).length <= 255);
    }

    @Override
    public InputStream read(String path, long offset, long length) throws IOException {
        try {
            FileChannel channel = FileChannel.open(file(path));
            if (offset > 0) {
                channel.position(offset);
            }
            return new RangeStream(Channels.newInputStream(channel), length, e -> explain("read", path, e));
        } catch (IOException e) {
            throw e instanceof NoSuchFileException ? e : explain("read", path, e);
        }
    }

    @Override
    public Optional<Item> stat(String path) throws IOException {
        try {
            return Optional.of(item(path, Files.readAttributes(file(path), ATTRIBUTES)));
        } catch (IOException e) {
            if (e instanceof NoSuchFileException
                    || Files.isRegularFile(requireNonNull(file(path).getParent()))) {
                return Optional.empty();
            }
            throw explain("look at", path, e);
        }
    }

    @Override
    public List<Item> children(String folder) throws IOException {
        List<Item> items = new ArrayList<>();
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(file(folder))) {
            for (Path entry : entries) {
                String path = SlashPaths.join(folder, SlashPaths.base(RawNames.of(entry)));
                try {
                    items.add(item(path, Files.readAttributes(entry, ATTRIBUTES, LinkOption.NOFOLLOW_LINKS)));
                } catch (NoSuchFileException deletedMeanwhile) {
                    // It is not in the folder any more.
                }
            }
        } catch (NoSuchFileException | NotDirectoryException e) {
            return List.of();
        } catch (IOException e) {
            throw explain("list", folder, e);
        }
        items.sort(Comparator.comparing(Item::path));
        return items;
    }

    @Override
    public List<Item> walk(String folder) throws IOException {
        List<Item> items = new ArrayList<>();
        Deque<String> folders = new ArrayDeque<>(List.of(folder));
        while (!folders.isEmpty()) {
            for (Item item : children(folders.pop())) {
                if (item.kind() == Kind.FOLDER) {
                    folders.push(item.path());
                } else {
                    items.add(item);
                }
            }
        }
        items.sort(Comparator.comparing(Item::path));
        return items;
    }

    @Override
    public void makeFolder(String path) throws IOException {
        try {
            makeFolder(file(path), false);
        } catch (IOException e) {
            throw explain("make", path, e);
        }
    }

    @Override
    public void makeRunnable(String path) throws IOException {
        try {
            int mode = (int) Files.getAttribute(file(path), "unix:mode") & ~KIND_BITS;
            Files.setAttribute(file(path), "unix:mode", mode | ((mode & READ_BITS) >> 2));
        } catch (IOException e) {
            throw explain("change", path, e);
        }
    }

    @Override
    public void delete(String path) throws IOException {
        try {
            Files.deleteIfExists(file(path));
        } catch (IOException e) {
            throw explain("delete", path, e);
        }
    }

    private Path file(String path) {
        return RawNames.resolve(Path.of("/"), describe(path));
    }

    private static Item item(String path, Map<String, Object> attributes) {
        int mode = (int) requireNonNull(attributes.get("mode"));
        int bits = mode & KIND_BITS;
        return new Item(
                path,
                bits == FILE_BITS ? Kind.FILE : bits == FOLDER_BITS ? Kind.FOLDER : Kind.OTHER,
                (long) requireNonNull(attributes.get("size")),
                ((FileTime) requireNonNull(attributes.get("lastModifiedTime"))).toMillis(),
                ((FileTime) requireNonNull(attributes.get("ctime"))).to(TimeUnit.NANOSECONDS),
                (long) requireNonNull(attributes.get("ino")),
                (mode & RUN_BIT) != 0);
    }

    private IOException explain(String verb, String path, IOException e) {
        String why;
        if (e instanceof AccessDeniedException) {
            why = "permission denied";
        } else if (e instanceof FileSystemException failure) {
            why = requireNonNullElse(failure.getReason(), failure.getFile() + " is missing or in the way");
        } else {
            why = requireNonNullElse(e.getMessage(), "interrupted");
        }
        return new IOException("cannot " + verb + " " + describe(path) + ": " + why, e);
    }

    /** Makes a folder and its parents, forcing each new entry to disk. */
    private static void makeFolder(Path folder, boolean durable) throws IOException {
        if (!Files.isDirectory(folder)) {
            Path parent = requireNonNull(folder.getParent());
            makeFolder(parent, durable);
            Files.createDirectories(folder);
            if (durable) {
                force(parent);
            }
        }
    }

    private static void force(Path folder) throws IOException {
        try (FileChannel channel = FileChannel.open(folder)) {
            channel.force(true);
        } catch (IOException e) {
            // Some file systems (SMB, FUSE) cannot force a folder, and some parents cannot be read.
            if (!(e instanceof AccessDeniedException) && !"Invalid argument".equals(e.getMessage())) {
                throw e;
            }
        }
    }

    private final class LocalUpload extends Upload {
        private final String path;
        private final boolean replace;
        private final boolean durable;
        private final Path folder;
        private final Path unfinished;
        private final FileChannel channel;

        LocalUpload(String path, boolean replace, boolean durable) throws IOException {
            this.path = path;
            this.replace = replace;
            this.durable = durable;
            folder = requireNonNull(file(path).getParent());
            unfinished = folder.resolve(unfinishedName());
            try {
                makeFolder(folder, durable);
                channel = FileChannel.open(unfinished, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
            } catch (IOException e) {
                throw explain("write", path, e);
            }
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            try {
                int done = 0;
                while (done < length) {
                    done += channel.write(
                            ByteBuffer.wrap(bytes, offset + done, Math.min(length - done, LARGEST_WRITE)));
                }
            } catch (IOException e) {
                throw explain("write", path, e);
            }
        }

        @Override
        protected void publish() throws IOException {
            try {
                if (durable) {
                    channel.force(true);
                }
                channel.close();
                if (replace) {
                    Files.move(unfinished, file(path), StandardCopyOption.ATOMIC_MOVE);
                } else {
                    link();
                }
                if (durable) {
                    force(folder);
                }
            } catch (IOException e) {
                throw e instanceof FileAlreadyExistsException ? e : explain("write", path, e);
            }
        }

        /** A hard link fails if its name is taken, on NFS too. Where there are none, a checked move has to do. */
        private void link() throws IOException {
            try {
                Files.createLink(file(path), unfinished);
            } catch (FileSystemException | UnsupportedOperationException takenOrNoLinks) {
                Files.move(unfinished, file(path));
            }
            Files.deleteIfExists(unfinished);
        }

        @Override
        protected void discard() throws IOException {
            channel.close();
            Files.deleteIfExists(unfinished);
        }
    }
}
