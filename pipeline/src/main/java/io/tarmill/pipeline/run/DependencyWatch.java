package io.tarmill.pipeline.run;

import static java.util.Objects.requireNonNull;

import io.tarmill.exec.ship.FileDigests;
import io.tarmill.pipeline.request.Observer;
import io.tarmill.store.job.Dependencies;
import io.tarmill.store.job.Dependencies.Use;
import io.tarmill.store.job.JobSpec;
import io.tarmill.store.workspace.JobFolder;
import io.tarmill.text.ShellWords;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Watches the files that a program reads where they lie, while it runs. The system does not say who has written to a
 * file, so that is judged by how it changes. Where it does not look like the program's log, nobody can say which
 * bytes a result was made of.
 */
final class DependencyWatch {
    private final JobFolder folder;
    private final JobSpec spec;
    private final String script;
    private final Observer observer;
    private final Map<String, Dependencies.File> named;
    private final Map<String, Dependencies.File> declared;

    /** By the path of each file that is yet to be judged, its stamp when it was last looked at. */
    private final Map<String, String> watched = new TreeMap<>();

    /** Those among them that have been seen to grow, once. */
    private final Set<String> grown = new HashSet<>();

    /** Those that this run has seen come into being. */
    private final Set<String> created = new HashSet<>();

    DependencyWatch(JobFolder folder, JobPlan plan, Observer observer) throws IOException {
        this.folder = folder;
        this.observer = observer;
        spec = plan.spec();
        Dependencies atStart = spec.shipping().dependencies();
        named = new TreeMap<>(atStart.named());
        declared = new TreeMap<>(atStart.declared());
        script = plan.shipment() == null ? "" : plan.shipment().unshippedScript();
        for (String path : plan.named()) {
            Dependencies.File file = requireNonNull(named.get(path));
            if (file.use() != Use.WRITTEN) {
                watched.put(path, file.use() == Use.CREATED ? new FileDigests(path, false).stamp() : file.stamp());
            }
        }
    }

    /** Called now and then, so that what is found out holds even if the run is killed. */
    void look() throws IOException {
        boolean any = false;
        for (String path : List.copyOf(watched.keySet())) {
            FileDigests now = new FileDigests(path, false);
            if (!now.stamp().equals(watched.put(path, now.stamp()))) {
                any |= judge(path, now);
            }
        }
        if (any) {
            save();
        }
    }

    /** After the last of so many attempts, at least one. Returns the paths that changed under them. */
    List<String> finish(long attempts) throws IOException {
        look();
        for (String path : List.copyOf(watched.keySet())) {
            Dependencies.File before = requireNonNull(named.get(path));
            if (grown.contains(path)) {
                boolean log = new FileDigests(path, false).linesAfter(before.size()) >= attempts;
                settle(path, log ? Use.WRITTEN : Use.CHANGED);
            } else if (before.use() == Use.SUSPECT) {
                named.put(path, before.with(Use.READ));
            }
        }
        for (String path : created) {
            // As a file that is first seen, it adds nothing to the version.
            named.put(path, new FileDigests(path, false).after(null).with(Use.CREATED));
        }
        for (Map.Entry<String, Dependencies.File> file : declared.entrySet()) {
            Dependencies.File before = file.getValue();
            if (!new FileDigests(file.getKey(), true).after(before).digest().equals(before.digest())) {
                file.setValue(before.with(Use.CHANGED));
            }
        }
        if (!now().equals(spec.shipping().dependencies())) {
            save();
        }
        return now().changedInUse();
    }

    /** For a file whose stamp has changed. Returns whether it is judged now. */
    private boolean judge(String path, FileDigests now) throws IOException {
        Dependencies.File before = requireNonNull(named.get(path));
        Dependencies.File after = now.after(before);
        if (before.use() != Use.CREATED && after.digest().equals(before.digest())) {
            return false;
        } else if (path.equals(script) || path.endsWith(".py")) {
            settle(path, Use.CHANGED);
        } else if (before.use() != Use.READ) {
            settle(path, Use.WRITTEN);
        } else if (before.size() == 0) {
            boolean isNew = before.first().equals(before.digest()) && before.changesInUse() == 0;
            settle(path, isNew ? Use.CREATED : Use.WRITTEN);
        } else if (after.size() <= before.size() || !now.couldBeLogOf(before)) {
            settle(path, Use.CHANGED);
        } else if (!grown.add(path)) {
            settle(path, Use.WRITTEN);
        }
        return !watched.containsKey(path);
    }

    private void settle(String path, Use use) {
        Dependencies.File before = requireNonNull(named.get(path));
        named.put(path, before.with(use));
        watched.remove(path);
        if (use == Use.CREATED) {
            created.add(path);
        }
        if (use != Use.CHANGED && before.use() != Use.CREATED) {
            observer.note(path + " is written to during the run, so the results do not depend on it."
                    + " If they should, add --depends " + ShellWords.quote(path));
        }
    }

    private void save() throws IOException {
        folder.change(stored -> stored.withShipping(stored.shipping().with(now())));
    }

    private Dependencies now() {
        Dependencies atStart = spec.shipping().dependencies();
        return new Dependencies(atStart.shipped(), named, declared, atStart.pickled());
    }
}
