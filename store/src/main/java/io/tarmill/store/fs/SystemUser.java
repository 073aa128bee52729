package io.tarmill.store.fs;

import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.function.Uncheck;
import org.apache.hadoop.security.UserGroupInformation;

/** The user of this process, whose id may have no name, as under {@code docker run -u} and on OpenShift. */
public final class SystemUser {
    private SystemUser() {}

    /** For a JVM whose main class is Spark's, this is a Java agent. */
    public static void premain(String unused) {
        logInToHadoop();
    }

    public static boolean isNameless() {
        return System.getProperty("user.name").equals("?");
    }

    /** Its name, or else its id. */
    public static String name() {
        return isNameless()
                ? Uncheck.get(() -> Files.getAttribute(Path.of("/proc/self"), "unix:uid"))
                        .toString()
                : System.getProperty("user.name");
    }

    /** Comes before Hadoop or Spark is used. Their own login fails for a user without a name. */
    public static synchronized void logInToHadoop() {
        if (isNameless() && !UserGroupInformation.isInitialized()) {
            UserGroupInformation.setLoginUser(
                    UserGroupInformation.createRemoteUser(System.getenv().getOrDefault("HADOOP_USER_NAME", name())));
        }
    }
}
