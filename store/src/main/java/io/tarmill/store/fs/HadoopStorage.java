package io.tarmill.store.fs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.tarmill.store.TarmillException;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.commons.io.function.IOSupplier;
import org.apache.hadoop.fs.EtagSource;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSDataOutputStreamBuilder;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FutureDataInputStreamBuilder;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.fs.StreamCapabilities;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.protocol.HdfsFileStatus;
import org.apache.hadoop.util.functional.FutureIO;

/** HDFS or S3; or, to read from and export to, any other file system that Hadoop has a client for. */
final class HadoopStorage implements Storage {
    private static final String IF_ABSENT = "fs.option.create.conditional.overwrite";
    private static final String IF_ETAG = "fs.option.create.conditional.overwrite.etag";

    /** Metadata by which a writer knows its own object. */
    private static final String WRITER = "tarmill-writer";

    private static final int CONFLICTS_ENDURED = 5;
    private static final long CONFLICT_PAUSE_MILLIS = 200;

    private final Place place;
    private final Path root;
    private final HadoopClient client;
    /** An object store shows a file when it is closed; a real file system shows it from its first byte. */
    private final boolean objectStore;

    private final boolean conditional;

    HadoopStorage(String scheme, String authority, String path, Map<String, String> keys) throws IOException {
        String folder = tidy(path);
        String location = scheme + "://" + authority + folder;
        Map<String, String> all = new HashMap<>(keys);
        root = new Path(scheme, authority.isEmpty() ? null : authority, folder);
        client = HadoopClient.reach(root, location, all);
        place = new Place(location, all);
        objectStore = scheme.startsWith("s3");
        conditional = objectStore && client.fs.hasPathCapability(root, IF_ABSENT);
    }

    private HadoopStorage(HadoopStorage reached, String server, String folder) {
        URI uri = reached.root.toUri();
        root = new Path(uri.getScheme(), uri.getAuthority(), folder);
        client = reached.client;
        place = new Place(server + folder, reached.place.conf());
        objectStore = reached.objectStore;
        conditional = reached.conditional;
    }

    private static String tidy(String path) {
        return ("/" + path).replaceAll("/+", "/").replaceFirst("(?<=.)/$", "");
    }

    @Override
    public Place place() {
        return place;
    }

    @Override
    public long freeBytes() throws IOException {
        return objectStore
                ? Long.MAX_VALUE
                : call("look at", "", () -> client.fs.getStatus().getRemaining());
    }

    @Override
    public Storage onSameServer(String location) {
        String path = location.replaceFirst("[^/]*//[^/]*", "");
        return new HadoopStorage(this, place.location().replaceFirst("(?s)(//[^/]*).*", "$1"), tidy(path));
    }

    @Override
    public Upload create(String path) throws IOException {
        requireAtomicCommits();
        return new HadoopUpload(path, false, "", UUID.randomUUID());
    }

    /** S3 answers 409 to a conditional write that overlaps another, and neither S3A nor the SDK repeats it. */
    @Override
    public void create(String path, byte[] bytes) throws IOException {
        requireAtomicCommits();
        UUID writer = UUID.randomUUID();
        for (int conflicts = 0; ; conflicts++) {
            try (Upload upload = new HadoopUpload(path, false, "", writer)) {
                upload.write(bytes);
                upload.commit();
                return;
            } catch (IOException e) {
                if (conflicts == CONFLICTS_ENDURED || !HadoopErrors.isConflict(e)) {
                    throw e;
                }
                Threads.sleep(CONFLICT_PAUSE_MILLIS << conflicts);
            }
        }
    }

    @Override
    public Upload replace(String path) throws IOException {
        requireAtomicCommits();
        return replaceLoosely(path);
    }

    @Override
    public Upload replaceFenced(String path) throws IOException {
        if (!conditional) {
            return replace(path);
        }
        try {
            FileStatus now = call("look at", path, () -> client.fs.getFileStatus(file(path)));
            return new HadoopUpload(
                    path, true, requireNonNullElse(((EtagSource) now).getEtag(), ""), UUID.randomUUID());
        } catch (NoSuchFileException e) {
            return create(path);
        }
    }

    @Override
    public Upload replaceLoosely(String path) throws IOException {
        return new HadoopUpload(path, true, "", UUID.randomUUID());
    }

    /** Elsewhere a rename may be a copy, may overwrite a rival's file, or cannot replace a file in one step. */
    private void requireAtomicCommits() {
        if (!objectStore && !(client.fs instanceof DistributedFileSystem)) {
            throw TarmillException.usage(place.location() + " cannot hold a workspace: tarmill cannot commit a file"
                    + " there in one step. Use a path, hdfs:// or s3://. A source or an export can be there.");
        }
    }

    @Override
    public boolean createsAtomically() {
        return !objectStore || conditional;
    }

    @Override
    public boolean accepts(String path) {
        return objectStore ? file(path).toUri().getPath().getBytes(UTF_8).length <= 1024 : !path.contains(":");
    }

    @Override
    public InputStream read(String path, long offset, long length) throws IOException {
        return call("read", path, () -> {
            FutureDataInputStreamBuilder open = client.fs.openFile(file(path));
            if (length != TO_END) {
                // Told where the file "ends", S3A skips its HEAD request and asks for just this range.
                open.opt("fs.option.openfile.length", Long.toString(offset + length));
            }
            FSDataInputStream in = FutureIO.awaitFuture(open.build());
            try {
                in.seek(offset);
            } catch (EOFException pastTheEnd) {
                in.close();
                return InputStream.nullInputStream();
            }
            return new RangeStream(in, length, e -> HadoopErrors.explain("read", describe(path), e));
        });
    }

    /** Only an object store's listing is sure to give the size that the file has now. */
    @Override
    public byte[] readListed(String path, long size) throws IOException {
        try (InputStream in = read(path, 0, objectStore ? size : TO_END)) {
            return in.readAllBytes();
        }
    }

    @Override
    public Optional<Item> stat(String path) throws IOException {
        try {
            return Optional.of(item(call("look at", path, () -> client.fs.getFileStatus(file(path)))));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
    }

    @Override
    public List<Item> children(String folder) throws IOException {
        return listing(folder, () -> Arrays.asList(client.fs.listStatus(file(folder))));
    }

    @Override
    public List<Item> walk(String folder) throws IOException {
        return listing(folder, () -> {
            List<FileStatus> found = new ArrayList<>();
            for (RemoteIterator<LocatedFileStatus> files = client.fs.listFiles(file(folder), true); files.hasNext(); ) {
                found.add(files.next());
            }
            return found;
        });
    }

    @Override
    public void makeFolder(String path) throws IOException {
        call("make", path, () -> client.fs.mkdirs(file(path)));
    }

    @Override
    public void delete(String path) throws IOException {
        call("delete", path, () -> client.fs.delete(file(path), false));
    }

    private List<Item> listing(String folder, IOSupplier<List<FileStatus>> list) throws IOException {
        try {
            return call("list", folder, list).stream()
                    .map(this::item)
                    .filter(item -> !item.path().equals(folder))
                    .sorted(Comparator.comparing(Item::path))
                    .toList();
        } catch (NoSuchFileException e) {
            return List.of();
        }
    }

    /** Built from parts, since Hadoop's one-string constructor takes a colon for the end of a scheme. */
    private Path file(String path) {
        URI uri = root.toUri();
        return path.isEmpty() ? root : new Path(uri.getScheme(), uri.getAuthority(), prefix() + path);
    }

    private String prefix() {
        return root.isRoot() ? "/" : root.toUri().getPath() + "/";
    }

    private Item item(FileStatus status) {
        String full = status.getPath().toUri().getPath();
        Kind kind = status.isDirectory() ? Kind.FOLDER : status.isFile() ? Kind.FILE : Kind.OTHER;
        String path = full.substring(Math.min(prefix().length(), full.length()));
        String etag = status instanceof EtagSource tagged ? tagged.getEtag() : null;
        long identity = status instanceof HdfsFileStatus onHdfs
                ? onHdfs.getFileId()
                : etag == null ? 0 : Hashes.of(etag.replace("\"", ""));
        return new Item(path, kind, status.getLen(), status.getModificationTime(), 0, identity, false);
    }

    private <T> T call(String verb, String path, IOSupplier<T> call) throws IOException {
        try {
            return call.get();
        } catch (org.apache.hadoop.fs.FileAlreadyExistsException | FileAlreadyExistsException e) {
            throw new FileAlreadyExistsException(describe(path));
        } catch (IOException | RuntimeException e) {
            throw HadoopErrors.explain(verb, describe(path), e);
        }
    }

    private final class HadoopUpload extends Upload {
        private final String path;
        private final boolean replace;
        /** That of the only object which it may replace, or empty. */
        private final String etag;

        private final UUID writer;
        private final Path written;
        private final FSDataOutputStream out;

        HadoopUpload(String path, boolean replace, String etag, UUID writer) throws IOException {
            this.etag = etag;
            this.path = path;
            this.replace = replace;
            this.writer = writer;
            written = file(objectStore ? path : SlashPaths.join(SlashPaths.parent(path), unfinishedName()));
            out = call("write", path, this::open);
        }

        private FSDataOutputStream open() throws IOException {
            // Recursive on S3 too: Hadoop 3.3.4 would look for the parent folder there.
            FSDataOutputStreamBuilder<?, ?> file = client.fs.createFile(written).recursive();
            if (!objectStore) {
                file.create();
            } else if (!etag.isEmpty()) {
                file.overwrite(true).must(IF_ETAG, etag).must("fs.s3a.create.header." + WRITER, writer.toString());
            } else if (replace) {
                file.overwrite(true).opt("fs.s3a.create.performance", "true");
            } else if (conditional) {
                file.must(IF_ABSENT, "true").must("fs.s3a.create.header." + WRITER, writer.toString());
            } else {
                file.overwrite(false);
            }
            return file.build();
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            call("write", path, () -> {
                out.write(bytes, offset, length);
                return length;
            });
        }

        @Override
        protected void publish() throws IOException {
            call("write", path, objectStore ? this::finishObject : this::finishFile);
        }

        private boolean finishObject() throws IOException {
            try {
                out.close();
                return true;
            } catch (IOException e) {
                // A write that landed but was answered with an error is repeated, and then finds itself in the way.
                boolean onCondition = !replace || !etag.isEmpty();
                if (conditional && onCondition && hasLanded()) {
                    return true;
                }
                // By name, since hadoop-aws is not on every class path. It is how S3A reports a lost race.
                boolean taken = onCondition && e.getClass().getSimpleName().equals("RemoteFileChangedException");
                throw taken ? new FileAlreadyExistsException(path) : e;
            }
        }

        private boolean hasLanded() throws IOException {
            try {
                return Arrays.equals(
                        client.fs.getXAttr(written, "header." + WRITER),
                        writer.toString().getBytes(UTF_8));
            } catch (FileNotFoundException e) {
                return false;
            }
        }

        private boolean finishFile() throws IOException {
            if (out.hasCapability(StreamCapabilities.HSYNC)) {
                out.hsync();
            }
            out.close();
            if (replace && client.fs instanceof DistributedFileSystem hdfs) {
                hdfs.rename(written, file(path), Options.Rename.OVERWRITE);
                return true;
            }
            if (replace) {
                client.fs.delete(file(path), false);
            }
            if (!client.fs.rename(written, file(path))) {
                throw client.fs.exists(file(path))
                        ? new FileAlreadyExistsException(path)
                        : new IOException("its unfinished file has been deleted");
            }
            return true;
        }

        @Override
        protected void discard() throws IOException {
            if (!objectStore) {
                try (out) {
                    out.flush();
                } finally {
                    client.fs.delete(written, false);
                }
            } else if (out.hasCapability(StreamCapabilities.ABORTABLE_STREAM)) {
                // Never close(), which would publish what was written so far.
                out.abort();
            }
        }
    }
}
