package io.tarmill.pipeline.run;

import io.tarmill.store.fs.Place;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.fs.Upload;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.List;
import java.util.Optional;

/** A real storage with a fault at its n-th operation. Writing a whole file is one operation. */
final class FaultyStorage implements Storage {
    enum Fault {
        /** The operation has no effect and fails. Later ones work. */
        FAIL,
        /** A read breaks off in the middle, or a change takes effect and yet fails. Only these are counted. */
        TEAR,
        /** The machine is gone: a write leaves half a file under its unfinished name, and all that follows fails. */
        STOP
    }

    private final Storage real;
    private final Fault fault;
    private final Runnable onStop;
    private int left;
    private String struck = "";

    /** With an {@code n} of 0 it has no fault. */
    FaultyStorage(Storage real, Fault fault, int n, Runnable onStop) {
        this.real = real;
        this.fault = fault;
        this.onStop = onStop;
        left = n;
    }

    /** The operation that met the fault; empty if there were fewer than n. */
    synchronized String struck() {
        return struck;
    }

    @Override
    public Place place() {
        return real.place();
    }

    @Override
    public Upload create(String path) {
        return upload(path, false);
    }

    @Override
    public Upload replace(String path) {
        return upload(path, true);
    }

    @Override
    public InputStream read(String path, long offset, long length) throws IOException {
        if (!strikes("read " + path)) {
            return real.read(path, offset, length);
        } else if (fault != Fault.TEAR) {
            throw failure();
        }
        try (InputStream in = real.read(path, offset, length)) {
            byte[] bytes = in.readAllBytes();
            return new SequenceInputStream(new ByteArrayInputStream(bytes, 0, bytes.length / 2), new InputStream() {
                @Override
                public int read() throws IOException {
                    throw failure();
                }
            });
        }
    }

    @Override
    public Optional<Item> stat(String path) throws IOException {
        look("stat " + path);
        return real.stat(path);
    }

    @Override
    public List<Item> children(String folder) throws IOException {
        look("children " + folder);
        return real.children(folder);
    }

    @Override
    public List<Item> walk(String folder) throws IOException {
        look("walk " + folder);
        return real.walk(folder);
    }

    @Override
    public void makeFolder(String path) throws IOException {
        real.makeFolder(path);
    }

    @Override
    public void delete(String path) throws IOException {
        boolean strikes = strikes("delete " + path);
        if (!strikes || fault == Fault.TEAR) {
            real.delete(path);
        }
        if (strikes) {
            throw failure();
        }
    }

    private Upload upload(String path, boolean replace) {
        return new Upload() {
            private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

            @Override
            public void write(byte[] more, int offset, int length) {
                bytes.write(more, offset, length);
            }

            @Override
            protected void publish() throws IOException {
                boolean strikes = strikes("write " + path);
                if (!strikes || fault == Fault.TEAR) {
                    store(replace ? real.replaceLoosely(path) : real.create(path), bytes.size());
                } else if (fault == Fault.STOP) {
                    String folder = path.substring(0, path.lastIndexOf('/') + 1);
                    store(real.replaceLoosely(folder + UNFINISHED + "0"), bytes.size() / 2);
                }
                if (strikes) {
                    throw failure();
                }
            }

            private void store(Upload upload, int length) throws IOException {
                try (upload) {
                    upload.write(bytes.toByteArray(), 0, length);
                    upload.commit();
                }
            }

            @Override
            protected void discard() {
                bytes.reset();
            }
        };
    }

    private void look(String operation) throws IOException {
        if (fault != Fault.TEAR && strikes(operation)) {
            throw failure();
        }
    }

    private boolean strikes(String operation) throws IOException {
        synchronized (this) {
            if (fault == Fault.STOP && !struck.isEmpty()) {
                throw failure();
            } else if (--left != 0) {
                return false;
            }
            struck = operation;
        }
        if (fault == Fault.STOP) {
            onStop.run();
        }
        return true;
    }

    private static IOException failure() {
        return new IOException("the storage has a fault");
    }
}
