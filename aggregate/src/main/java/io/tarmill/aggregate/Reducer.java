package io.tarmill.aggregate;

import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.OutputStream;

/**
 * An ordered fold over one output of all done files, for {@code --reduce OUTPUT=class:NAME}. The class is public and
 * has a public constructor without arguments. An instance is used by one thread at a time.
 *
 * <p>Runs of consecutive files are folded on different machines, and their states are merged in the source's order. So
 * merging two states must give what adding the later files to the earlier state would give; it need not be commutative.
 * Any step may be repeated or its result dropped, so none may have an effect outside the state.
 *
 * <p>A method may change a state that it is given, and return it. Streams need not be closed.
 *
 * @param <S> the state; it must be {@link java.io.Serializable} unless {@link #save} and {@link #load} are overridden
 */
public interface Reducer<S> {
    /** A new state that stands for no files. */
    S empty();

    /**
     * Adds the output of the next file. Any exception fails that file as {@code bad-output}; the state is then dropped,
     * so it may be left half changed.
     *
     * @param file the input's name
     */
    S add(S state, String file, InputStream output) throws IOException;

    /** Joins two states. All the files of {@code earlier} come before those of {@code later}. */
    S merge(S earlier, S later) throws IOException;

    /** Writes the aggregate. */
    void write(S state, OutputStream aggregate) throws IOException;

    /** Stores a state for {@link #load}, which may run on another machine or in a later run. */
    default void save(S state, OutputStream out) throws IOException {
        ObjectOutputStream objects = new ObjectOutputStream(out);
        objects.writeObject(state);
        objects.flush();
    }

    /** Reads what {@link #save} wrote. */
    @SuppressWarnings("unchecked")
    default S load(InputStream in) throws IOException {
        ClassLoader loader = getClass().getClassLoader();
        try (ObjectInputStream objects = new ObjectInputStream(in) {
            @Override
            protected Class<?> resolveClass(ObjectStreamClass type) throws IOException, ClassNotFoundException {
                try {
                    return Class.forName(type.getName(), false, loader);
                } catch (ClassNotFoundException primitive) {
                    return super.resolveClass(type);
                }
            }
        }) {
            return (S) objects.readObject();
        } catch (ClassNotFoundException e) {
            throw new IOException("a saved state needs the class " + e.getMessage(), e);
        }
    }
}
