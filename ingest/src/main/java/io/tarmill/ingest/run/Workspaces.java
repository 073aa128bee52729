package io.tarmill.ingest.run;

import io.tarmill.source.listing.OwnFolders;
import io.tarmill.store.TarmillException;
import io.tarmill.store.fs.SlashPaths;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.workspace.Workspace;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Keeps workspaces out of a listing: their packs and aggregates are no data of the user's. */
final class Workspaces implements OwnFolders {
    @Override
    public void refuse(String given, Storage folder) throws IOException {
        Optional<Workspace> workspace = Workspace.find(folder);
        if (workspace.isPresent()) {
            throw TarmillException.usage(given + " is a workspace. To take a job's outputs as inputs, add --from JOB or"
                    + " --from JOB:OUTPUT. " + JobOutputs.jobsOf(workspace.get()));
        }
    }

    @Override
    public List<Storage.Item> leaveOut(Storage storage, List<Storage.Item> items) throws IOException {
        Set<String> folders = new HashSet<>();
        for (Storage.Item item : items) {
            if (item.kind() == Storage.Kind.FILE
                    && item.path().endsWith(Workspace.MARKER)
                    && SlashPaths.base(item.path()).equals(Workspace.MARKER)
                    && Workspace.isMarker(storage, item.path())) {
                folders.add(SlashPaths.parent(item.path()));
            }
        }
        return folders.isEmpty()
                ? items
                : items.stream().filter(item -> !liesIn(folders, item.path())).toList();
    }

    private static boolean liesIn(Set<String> folders, String path) {
        String folder = SlashPaths.parent(path);
        return folders.contains(folder) || (!folder.isEmpty() && liesIn(folders, folder));
    }
}
