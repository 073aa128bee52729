package io.tarmill.store.fs;

import java.io.IOException;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;

/**
 * Where a {@link Storage} is and how to reach it, in a form that can be sent to another machine.
 *
 * @param conf Hadoop keys; they may hold credentials, so a place is never stored or printed whole
 */
public record Place(String location, Map<String, String> conf) implements Serializable {
    private static final Map<Place, Storage> OPEN = new HashMap<>();

    public Place {
        conf = Map.copyOf(conf);
    }

    /** The storage, opened once in each JVM. */
    public Storage storage() throws IOException {
        synchronized (OPEN) {
            Storage storage = OPEN.get(this);
            if (storage == null) {
                storage = Storage.at(location, conf);
                OPEN.put(this, storage);
            }
            return storage;
        }
    }

    @Override
    public String toString() {
        return location;
    }
}
