package io.tarmill.cli;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.MiniYARNCluster;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;

/** Real HDFS and YARN daemons in this JVM, on loopback. */
final class MiniHadoop implements AutoCloseable {
    /** What {@code HADOOP_CONF_DIR} names. */
    final Path site;

    private final MiniDFSCluster hdfs;
    private final MiniYARNCluster yarn;

    MiniHadoop(Path folder) throws IOException {
        Configuration conf = new YarnConfiguration();
        for (String daemon : new String[] {"resourcemanager", "nodemanager"}) {
            conf.set("yarn." + daemon + ".hostname", "127.0.0.1");
            conf.set("yarn." + daemon + ".bind-host", "127.0.0.1");
        }
        Map.of(
                        "yarn.scheduler.capacity.root.queues", "default,batch",
                        "yarn.scheduler.capacity.root.default.capacity", "50",
                        "yarn.scheduler.capacity.root.batch.capacity", "50",
                        "yarn.scheduler.capacity.root.default.user-limit-factor", "2",
                        "yarn.scheduler.capacity.maximum-am-resource-percent", "1.0",
                        "yarn.scheduler.minimum-allocation-mb", "256",
                        "yarn.minicluster.yarn.nodemanager.resource.memory-mb", "16384",
                        "yarn.nodemanager.vmem-check-enabled", "false",
                        "yarn.nodemanager.pmem-check-enabled", "false",
                        "yarn.nodemanager.disk-health-checker.enable", "false")
                .forEach(conf::set);
        conf.set(
                "yarn.nodemanager.admin-env",
                "JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1,JAVA_HOME=" + System.getProperty("java.home") + ",PATH="
                        + System.getenv("PATH"));
        conf.set("yarn.nodemanager.env-whitelist", "PATH,SPARK_LOCAL_IP,AWS_EC2_METADATA_DISABLED");
        conf.set("yarn.scheduler.maximum-allocation-mb", "16384");
        hdfs = new MiniDFSCluster.Builder(conf, folder.resolve("hdfs").toFile())
                .numDataNodes(1)
                .build();
        yarn = new MiniYARNCluster("yarn", 1, 1, 1);
        yarn.init(conf);
        yarn.start();
        site = Files.createDirectories(folder.resolve("site"));
        write("core-site.xml", "fs.defaultFS");
        write(
                "yarn-site.xml",
                YarnConfiguration.RM_ADDRESS,
                YarnConfiguration.RM_SCHEDULER_ADDRESS,
                YarnConfiguration.RM_WEBAPP_ADDRESS);
    }

    String address() {
        return hdfs.getURI().toString();
    }

    RMApp lastApplication() {
        return yarn.getResourceManager().getRMContext().getRMApps().values().stream()
                .max(Comparator.comparing(RMApp::getApplicationId))
                .orElseThrow();
    }

    private void write(String file, String... keys) throws IOException {
        Configuration part = new Configuration(false);
        for (String key : keys) {
            part.set(key, yarn.getConfig().get(key));
        }
        try (OutputStream out = Files.newOutputStream(site.resolve(file))) {
            part.writeXml(out);
        }
    }

    @Override
    public void close() {
        yarn.stop();
        hdfs.close();
    }
}
