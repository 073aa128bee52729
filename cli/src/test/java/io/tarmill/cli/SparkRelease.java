package io.tarmill.cli;

import io.tarmill.testkit.Minio;
import io.tarmill.testkit.Programs;
import java.io.IOException;
import java.nio.file.Path;

/** The Sparks that tarmill runs under. {@code .ci/install-spark} installs the two that are not its own. */
enum SparkRelease {
    SPARK3("2.12"),
    SPARK4("2.13"),
    OWN("2.13");

    private final String scala;

    SparkRelease(String scala) {
        this.scala = scala;
    }

    Path home() {
        String home = this == OWN ? Shell.HOME.toString() : System.getenv("TARMILL_TEST_" + name());
        if (home == null) {
            throw Programs.missing("TARMILL_TEST_" + name() + " is not set; run eval \"$(.ci/install-spark)\"");
        }
        return Path.of(home);
    }

    /** The start of a shell line that runs this release's spark-submit. */
    String submit() {
        return variables() + " \"$SPARK_HOME/bin/spark-submit\" --driver-memory 600m --executor-memory 600m"
                + " --conf spark.ui.enabled=false --conf \"spark.yarn.jars=local:$SPARK_HOME/jars/*\" ";
    }

    String s3Jars() {
        return " --jars \"$SPARK_HOME/s3-jars/*.jar\" ";
    }

    /** Starts a master and a worker, which end with the shell, and returns the master's URL. */
    String startStandalone(Shell shell, int cores, String properties) throws IOException {
        shell.write("daemons.conf", "spark.master.rest.enabled false\n" + properties);
        String url = "spark://127.0.0.1:" + Minio.freePort();
        String java = variables() + " exec java -Xmx256m -cp \"$SPARK_HOME/jars/*\" org.apache.spark.deploy.";
        String options = " --host 127.0.0.1 --webui-port 0 --properties-file daemons.conf ";
        shell.startScript(java + "master.Master" + options + "--port " + url.replaceFirst(".*:", ""))
                .awaitErr("elected leader");
        shell.startScript(java + "worker.Worker" + options + "--work-dir worker -m 8g -c " + cores + " " + url);
        return url;
    }

    private String variables() {
        return "export SPARK_HOME='" + home() + "' SPARK_SCALA_VERSION=" + scala
                + " SPARK_LOCAL_IP=127.0.0.1 JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1;";
    }
}
