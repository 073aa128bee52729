package io.tarmill.store.fs;

import static java.util.Objects.requireNonNullElse;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.lang.ref.Cleaner;
import java.net.URI;
import java.nio.file.AccessDeniedException;
import java.security.PrivilegedExceptionAction;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * A Hadoop {@link FileSystem}, with its threads and connections. Storages that reach one server with the same settings
 * as the same user share it. It is closed once it is not among the last few used, and no storage refers to it.
 */
final class HadoopClient {
    private static final int FIRST_CONTACT_SECONDS = 20;
    private static final RecentlyUsed<List<Object>, HadoopClient> SHARED = new RecentlyUsed<>();
    private static final Cleaner CLOSER = Cleaner.create(Threads.named("closer"));

    final FileSystem fs;

    private HadoopClient(FileSystem fs) {
        this.fs = fs;
        CLOSER.register(this, () -> IOUtils.closeStream(fs));
    }

    /** Logs in and makes a first contact. What the login finds, and executors need too, is added to {@code keys}. */
    static HadoopClient reach(Path root, String address, Map<String, String> keys) throws IOException {
        SystemUser.logInToHadoop();
        try {
            // From Java 23 on, a new thread does not inherit the user.
            UserGroupInformation caller = UserGroupInformation.getCurrentUser();
            return Threads.start("first-contact", () -> open(root, keys, caller))
                    .get(FIRST_CONTACT_SECONDS, TimeUnit.SECONDS);
        } catch (IOException | ExecutionException | TimeoutException e) {
            throw HadoopErrors.explain("reach", address, requireNonNullElse(e.getCause(), e));
        } catch (InterruptedException e) {
            throw Threads.interrupted();
        }
    }

    private static HadoopClient open(Path root, Map<String, String> keys, UserGroupInformation caller)
            throws IOException, InterruptedException {
        URI uri = root.toUri();
        Configuration conf = HadoopSettings.configuration(keys);
        boolean s3 = uri.getScheme().startsWith("s3");
        Map<String, String> ownLogin = s3 ? AwsLogin.complete(conf, uri.getAuthority(), keys) : Map.of();
        Map<String, String> settings = new HashMap<>(keys);
        settings.putAll(ownLogin);
        settings.keySet().removeIf(key -> key.startsWith(AwsLogin.LENT));
        settings.forEach(conf::set);
        UserGroupInformation user = s3 ? caller : KerberosLogin.user(conf, caller);
        return user.doAs((PrivilegedExceptionAction<HadoopClient>) () -> {
            checkReachable(root, conf);
            return SHARED.get(
                    List.of(uri.getScheme() + "://" + uri.getAuthority(), settings, user),
                    () -> new HadoopClient(FileSystem.newInstance(uri, conf)));
        });
    }

    /** Asks once, with few retries. Later calls keep Hadoop's patience, which a long run needs. */
    private static void checkReachable(Path root, Configuration patient) throws IOException {
        Configuration conf = new Configuration(patient);
        HadoopSettings.IMPATIENT.forEach(conf::set);
        try (FileSystem once = FileSystem.newInstance(root.toUri(), conf)) {
            try {
                // A listing, since S3 gives no reason when it refuses a HEAD request.
                once.listStatusIterator(root).hasNext();
            } catch (FileNotFoundException reachedButEmpty) {
                // A workspace may be made there.
            } catch (AccessDeniedException noListing) {
                if (!isReadableFile(once, root)) {
                    throw noListing;
                }
            }
        }
    }

    private static boolean isReadableFile(FileSystem fs, Path path) {
        try {
            return fs.getFileStatus(path).isFile();
        } catch (IOException refusedToo) {
            return false;
        }
    }
}
