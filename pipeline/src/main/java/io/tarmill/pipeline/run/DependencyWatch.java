package io.tarmill.pipeline.run;

import static java.util.Objects.requireNonNull;

import io.tarmill.exec.ship.FileDigests;
import io.tarmill.pipeline.request.Observer;
import io.tarmill.store.job.Dependencies;
import io.tarmill.store.job.JobSpec;
import io.tarmill.store.workspace.JobFolder;
import io.tarmill.text.ShellWords;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Watches the files that a program reads where they lie, while it runs. One that comes into being or only grows is taken
 * for its log. After any other change, nobody can say which bytes a result was made of. Safe for many threads.
 */
final class DependencyWatch {
    private final JobFolder folder;
    private final JobSpec spec;
    private final String script;
    private final Observer observer;
    private final Set<String> watched = new TreeSet<>();
    private final Map<String, Dependencies.File> named;
    private final Map<String, Dependencies.File> declared;
    private final boolean active;

    DependencyWatch(JobFolder folder, JobPlan plan, Observer observer) {
        this.folder = folder;
        this.observer = observer;
        spec = plan.spec();
        Dependencies atStart = spec.shipping().dependencies();
        named = new TreeMap<>(atStart.named());
        declared = new TreeMap<>(atStart.declared());
        active = plan.shipment() != null;
        script = plan.shipment() == null ? "" : plan.shipment().unshippedScript();
        if (active) {
            watched.addAll(ProgramVersion.paths(plan.program().with(recipe -> spec.recipe()), atStart.pickled()));
            watched.removeIf(path -> requireNonNull(named.get(path)).use() == Dependencies.Use.WRITTEN);
        }
    }

    /** Called now and then, so that a log is known as one even if the run is killed. */
    synchronized void look() throws IOException {
        boolean any = false;
        for (String path : List.copyOf(watched)) {
            Dependencies.File before = requireNonNull(named.get(path));
            FileDigests now = new FileDigests(path, false);
            if (!now.stamp().equals(before.stamp())) {
                Dependencies.File after = now.after(before);
                boolean same = after.digest().equals(before.digest());
                boolean written =
                        !path.equals(script) && (before.use() == Dependencies.Use.SUSPECT || now.hasGrownFrom(before));
                named.put(
                        path,
                        same ? after : before.with(written ? Dependencies.Use.WRITTEN : Dependencies.Use.CHANGED));
                if (!same) {
                    watched.remove(path);
                    any = true;
                }
                if (!same && written) {
                    observer.note(path + " is written to during the run, so the results do not depend on it."
                            + " If they should, add --depends " + ShellWords.quote(path));
                }
            }
        }
        if (any) {
            save();
        }
    }

    /** After the last attempt of a run that has made some. Returns the paths that changed under it. */
    synchronized List<String> finish() throws IOException {
        if (!active) {
            return List.of();
        }
        look();
        watched.forEach(path -> named.put(path, requireNonNull(named.get(path)).with(Dependencies.Use.READ)));
        watched.clear();
        for (Map.Entry<String, Dependencies.File> file : declared.entrySet()) {
            Dependencies.File before = file.getValue();
            if (!new FileDigests(file.getKey(), true).after(before).digest().equals(before.digest())) {
                file.setValue(before.with(Dependencies.Use.CHANGED));
            }
        }
        if (!now().equals(spec.shipping().dependencies())) {
            save();
        }
        return now().changedInUse();
    }

    private void save() throws IOException {
        folder.save(spec.withShipping(spec.shipping().with(now())));
    }

    private Dependencies now() {
        Dependencies atStart = spec.shipping().dependencies();
        return new Dependencies(atStart.shipped(), named, declared, atStart.pickled());
    }
}
