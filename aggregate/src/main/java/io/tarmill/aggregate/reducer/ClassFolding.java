package io.tarmill.aggregate.reducer;

import static java.util.Objects.requireNonNullElse;

import io.tarmill.aggregate.Reducer;
import io.tarmill.aggregate.io.GuardedInputStream;
import io.tarmill.aggregate.io.MeteredOutputStream;
import io.tarmill.tables.BadOutput;
import io.tarmill.tables.OutputFile;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.InvocationTargetException;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.function.IOSupplier;
import org.apache.commons.lang3.StringUtils;

/** {@code class:NAME}. A partial is what the user's {@link Reducer} saves. */
record ClassFolding<S>(String how, Reducer<S> reducer) implements Folding {
    static Folding load(String how, ClassLoader loader) throws ReducerFault {
        try {
            Class<?> type = Class.forName(how.substring(Reducers.CLASS.length()), true, loader);
            if (!Reducer.class.isAssignableFrom(type)) {
                throw new ReducerFault(how, "does not implement " + Reducer.class.getName());
            }
            return new ClassFolding<>(how, (Reducer<?>) type.getConstructor().newInstance());
        } catch (ClassNotFoundException e) {
            throw new ReducerFault(how, "is not found; send its jar or its .java file with --files");
        } catch (NoSuchMethodException | IllegalAccessException | InstantiationException e) {
            throw new ReducerFault(how, "must be a public class with a public constructor without arguments");
        } catch (InvocationTargetException | LinkageError e) {
            throw new ReducerFault(how, "cannot be made: " + requireNonNullElse(e.getCause(), e));
        }
    }

    @Override
    public Fold start() throws IOException {
        S empty = call("empty", reducer::empty);
        return new Fold() {
            private S state = empty;

            @Override
            public void add(OutputFile source) throws IOException {
                state = call("add", () -> {
                    try {
                        return reducer.add(state, source.file(), source.bytes());
                    } catch (IOException | RuntimeException | StackOverflowError | AssertionError e) {
                        throw new BadOutput(0, StringUtils.abbreviate(e.toString(), 500));
                    }
                });
            }

            @Override
            public void save(OutputStream partial) throws IOException {
                emit("save", partial, out -> reducer.save(state, out));
            }

            @Override
            public void close() {
                // The state is in memory.
            }
        };
    }

    @Override
    public void merge(List<Partial> partials, OutputStream partial) throws IOException {
        S state = join(partials);
        emit("save", partial, out -> reducer.save(state, out));
    }

    @Override
    public void render(List<Partial> partials, OutputStream aggregate) throws IOException {
        S state = join(partials);
        emit("write", aggregate, out -> reducer.write(state, out));
    }

    private S join(List<Partial> partials) throws IOException {
        S state = partials.isEmpty() ? call("empty", reducer::empty) : read(partials.get(0));
        for (int at = 1; at < partials.size(); at++) {
            S earlier = state;
            S later = read(partials.get(at));
            state = call("merge", () -> reducer.merge(earlier, later));
        }
        return state;
    }

    private S read(Partial partial) throws IOException {
        // The user's code is never shown bytes that have not passed their checksum.
        AppendFolding.join(List.of(partial), OutputStream.nullOutputStream());
        try (InputStream stored = partial.open()) {
            GuardedInputStream in = new GuardedInputStream(new BufferedInputStream(stored));
            try {
                return call("load", () -> reducer.load(in));
            } finally {
                in.verify();
            }
        }
    }

    private void emit(String method, OutputStream target, IOConsumer<OutputStream> content) throws IOException {
        MeteredOutputStream guard = new MeteredOutputStream(target, MeteredOutputStream::checkInterrupt);
        OutputStream out = new BufferedOutputStream(guard, 1 << 16);
        try {
            call(method, () -> {
                content.accept(out);
                out.flush();
                return out;
            });
        } finally {
            guard.verify();
        }
    }

    private <T> T call(String method, IOSupplier<T> step) throws IOException {
        Thread thread = Thread.currentThread();
        ClassLoader before = thread.getContextClassLoader();
        thread.setContextClassLoader(reducer.getClass().getClassLoader());
        try {
            return step.get();
        } catch (BadOutput | CancellationException e) {
            throw e;
        } catch (IOException | RuntimeException | LinkageError | StackOverflowError | AssertionError e) {
            throw new ReducerFault(how, "failed in " + method + ": " + e);
        } finally {
            thread.setContextClassLoader(before);
        }
    }
}
